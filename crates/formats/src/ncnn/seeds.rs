//! Small networks.

use crate::Seed;
use crate::shared::syntax::seeds;

const CLASSIFIER: &str = "7767517
5 5
Input image 0 1 image 0=4 1=4 2=4
Convolution conv 1 1 image features 0=4 1=3 4=1 5=1 6=144 9=2 -23310=1,0.1
Pooling pool 1 1 features pooled 0=0 1=2 2=2
InnerProduct dense 1 1 pooled scores 0=4 1=1 2=64
Softmax softmax 1 1 scores classes 0=0 1=1
";

const RESIDUAL: &str = "7767517
4 5
Input in 0 1 in 0=4 1=4 2=4
Split fork 1 2 in left right
ReLU relu 1 1 left active 0=1.000000e-01
BinaryOp sum 2 1 active right out 0=0
";

const VALUES: &str = "7767517\r
3 3\r
Input    in    0 1 in -23330=4,3,4,4,4 0=4 1=4 2=4\r
Crop     crop  1 1 in part 9=0,1 10=2,3 11=1,2\r
Reshape  flat  1 1 part out 6=\"-1,0c\"\r
";

pub fn starter_seeds() -> Vec<Seed> {
    seeds(&[("classifier", CLASSIFIER), ("residual", RESIDUAL)])
}

pub fn other_seeds() -> Vec<Seed> {
    seeds(&[("value-types", VALUES)])
}
