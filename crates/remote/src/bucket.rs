//! A store in an S3 bucket, reached with the usual `AWS_` variables.

use crate::{LARGEST_OBJECT, Remote, RemoteError};
use futures_util::{StreamExt, TryStreamExt, stream};
use object_store::{
    ObjectStore, ObjectStoreExt, RetryConfig,
    aws::{AmazonS3, AmazonS3Builder, AmazonS3ConfigKey},
    prefix::PrefixStore,
};
use std::time::Duration;
use tokio::runtime::Runtime;

const REQUESTS_AT_ONCE: usize = 16;

pub struct Bucket {
    objects: PrefixStore<AmazonS3>,
    /// It works on the caller's thread, whose CPU time is thus the whole cost.
    runtime: Runtime,
}

impl Bucket {
    pub fn open(name: &str, prefix: &str, machine_credentials: bool) -> Result<Self, RemoteError> {
        let builder = AmazonS3Builder::from_env().with_bucket_name(name);
        let key = builder.get_config_value(&AmazonS3ConfigKey::AccessKeyId);
        if key.is_none_or(|key| key.is_empty()) && !machine_credentials {
            return Err(RemoteError::NoCredentials);
        }
        // The only error is that an earlier call installed it.
        #[allow(deprecated, reason = "all that it lacks is post-quantum key exchange")]
        let _ = rustls::crypto::ring::default_provider().install_default();
        // Callers outwait a longer absence themselves, and can be interrupted meanwhile.
        let retry = RetryConfig {
            max_retries: 3,
            retry_timeout: Duration::from_secs(10),
            ..RetryConfig::default()
        };
        let prefix = object_store::path::Path::parse(prefix).map_err(object_store::Error::from)?;
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
        Ok(Self {
            objects: PrefixStore::new(builder.with_retry(retry).build()?, prefix),
            runtime: runtime.map_err(RemoteError::Client)?,
        })
    }

    async fn get_one(&self, key: &str) -> Result<Option<Vec<u8>>, RemoteError> {
        let object = match self.objects.get(&key.into()).await {
            Err(object_store::Error::NotFound { .. }) => return Ok(None),
            found => found?,
        };
        if object.meta.size > LARGEST_OBJECT {
            return Err(RemoteError::TooLarge(key.into()));
        }
        Ok(Some(object.bytes().await?.into()))
    }
}

impl Remote for Bucket {
    fn get(&self, keys: &[String]) -> Result<Vec<Option<Vec<u8>>>, RemoteError> {
        let requests = stream::iter(keys).map(|key| self.get_one(key));
        self.runtime.block_on(requests.buffered(REQUESTS_AT_ONCE).try_collect())
    }

    fn put(&self, objects: Vec<(String, Vec<u8>)>) -> Result<(), RemoteError> {
        let requests = stream::iter(objects).map(|(key, bytes)| async move {
            self.objects.put(&key.into(), bytes.into()).await.map(drop)
        });
        Ok(self.runtime.block_on(requests.buffer_unordered(REQUESTS_AT_ONCE).try_collect())?)
    }

    fn list(&self, folder: &str) -> Result<Vec<String>, RemoteError> {
        let listed =
            self.runtime.block_on(self.objects.list_with_delimiter(Some(&folder.into())))?;
        Ok(listed.objects.iter().filter_map(|it| Some(it.location.filename()?.into())).collect())
    }
}
