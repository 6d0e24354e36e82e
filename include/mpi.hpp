/// MPI for C++20: owning handles, deduced types and exceptions, over the standard C interface and nothing else.
#pragma once

#if __cplusplus < 202002L
#error "mpi.hpp needs C++20: compile with -std=c++20"
#else
#include "cohort/communicator.hpp"
#include "cohort/file.hpp"
#include "cohort/port.hpp"
#include "cohort/session.hpp"
#include "cohort/shared_window.hpp"
#include "cohort/spawn.hpp"
#include "cohort/world_model.hpp"
#endif
