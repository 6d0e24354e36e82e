/// The functions that need more than a conversion of each argument. The generated ones call these in place of the
/// library's, with the arguments converted as usual, but for callbacks.
#pragma once

#include "../common/trampolines.hpp"

#include <mpi.h>

namespace cohort::foreign {

// adapters.cpp: some of their results hold constants.
int Attr_get(MPI_Comm comm, int keyval, void* value, int* flag);
int Comm_get_attr(MPI_Comm comm, int keyval, void* value, int* flag);
int Win_get_attr(MPI_Win win, int keyval, void* value, int* flag);
int Type_get_contents(MPI_Datatype type, int max_integers, int max_addresses, int max_types, int* integers,
                      MPI_Aint* addresses, MPI_Datatype* types);
int Type_get_contents_c(MPI_Datatype type, MPI_Count max_integers, MPI_Count max_addresses, MPI_Count max_counts,
                        MPI_Count max_types, int* integers, MPI_Aint* addresses, MPI_Count* counts,
                        MPI_Datatype* types);

// adapters.cpp: the other MPI gives them more to do.
int Comm_get_info(MPI_Comm comm, MPI_Info* info);
int Comm_split_type(MPI_Comm comm, int type, int key, MPI_Info info, MPI_Comm* result);
int Error_string(int code, char* string, int* length);
int Get_version(int* major, int* minor);

// callbacks.cpp
int Op_create(Procedure operation, int commute, MPI_Op* op);
int Op_create_c(Procedure operation, int commute, MPI_Op* op);
int Comm_create_errhandler(Procedure handler, MPI_Errhandler* result);
int File_create_errhandler(Procedure handler, MPI_Errhandler* result);
int Session_create_errhandler(Procedure handler, MPI_Errhandler* result);
int Win_create_errhandler(Procedure handler, MPI_Errhandler* result);
int Keyval_create(Procedure on_copy, Procedure on_delete, int* keyval, void* state);
int Comm_create_keyval(Procedure on_copy, Procedure on_delete, int* keyval, void* state);
int Type_create_keyval(Procedure on_copy, Procedure on_delete, int* keyval, void* state);
int Win_create_keyval(Procedure on_copy, Procedure on_delete, int* keyval, void* state);
int Grequest_start(Procedure query, Procedure free, Procedure cancel, void* state, MPI_Request* request);
int Register_datarep(const char* name, Procedure read, Procedure write, Procedure extent, void* state);
int Register_datarep_c(const char* name, Procedure read, Procedure write, Procedure extent, void* state);
int T_event_register_callback(MPI_T_event_registration registration, MPI_T_cb_safety safety, MPI_Info info, void* state,
                              Procedure callback);
int T_event_handle_free(MPI_T_event_registration registration, void* state, Procedure callback);
int T_event_set_dropped_handler(MPI_T_event_registration registration, Procedure callback);

} // namespace cohort::foreign
