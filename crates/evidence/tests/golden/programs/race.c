// Two threads write one counter, the second only once the first has.

#include <pthread.h>
#include <unistd.h>

static int loaded;

static void *load_shard(void *unused) {
    loaded = 1;
    return unused;
}

static void finish_loading(void) { loaded = 2; }

int main(void) {
    pthread_t thread;
    pthread_create(&thread, NULL, load_shard, NULL);
    usleep(200000);
    finish_loading();
    return pthread_join(thread, NULL);
}
