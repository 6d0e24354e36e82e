/// The entry points of the functions that no chapter has a body for. docs/unsupported.md lists them.
#include "api/entry.hpp"

#pragma GCC diagnostic ignored "-Wunused-parameter"
#include "unsupported.inc"
