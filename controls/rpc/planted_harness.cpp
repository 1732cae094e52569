// rpc/commands with a planted fault.
#include "../../harnesses/rpc/sequence.cpp"
#include "careless_clear.h"

static const bool planted = (plant_careless_clear(), true);
