/// The entry points of the functions that have no body (api/entry.hpp). docs/unsupported.md lists them.
#include "api/entry.hpp"

#pragma GCC diagnostic ignored "-Wunused-parameter"
#include "unsupported.inc"
