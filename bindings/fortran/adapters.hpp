/// The functions whose Fortran semantics differ from C's by more than the conversion of each argument.
///
/// bindings/api/fortran_adapters.txt lists them. The generated procedures call them instead of the C functions, with
/// the arguments converted as usual.
#pragma once

#include "arguments.hpp"

namespace cohort::fortran {

// adapters.cpp: they tell the library about the compiler's types.
int Init(int* argc, char*** argv);
int Init_thread(int* argc, char*** argv, int required, int* provided);
int Session_init(MPI_Info info, MPI_Errhandler errhandler, MPI_Session* session);

// adapters.cpp: string lengths exclude the terminator.
int Info_get(MPI_Info info, const char* key, int valuelen, OutputString&& value, int* flag);
int Info_get_string(MPI_Info info, const char* key, int* buflen, OutputString&& value, int* flag);
int Session_get_nth_pset(MPI_Session session, MPI_Info info, int n, int* pset_len, OutputString&& pset_name);

// adapters.cpp: indices count from 1, and requests may work on copies of array sections.
int Request_get_status_some(int count, MPI_Request* requests, int* outcount, int* indices, MPI_Status* statuses);
int Testsome(int count, MPI_Request* requests, int* outcount, int* indices, MPI_Status* statuses);
int Waitsome(int count, MPI_Request* requests, int* outcount, int* indices, MPI_Status* statuses);
int Start(MPI_Request* request);
int Startall(int count, MPI_Request* requests);
int Request_free(MPI_Request* request);

// adapters.cpp: so may a split collective that the program never ends.
int File_close(MPI_File* file);

// attributes.cpp: an attribute is an integer.
int Keyval_create(Procedure on_copy, Procedure on_delete, int* keyval, const int* extra_state);
int Comm_create_keyval(Procedure on_copy, Procedure on_delete, int* keyval, const MPI_Aint* extra_state);
int Type_create_keyval(Procedure on_copy, Procedure on_delete, int* keyval, const MPI_Aint* extra_state);
int Win_create_keyval(Procedure on_copy, Procedure on_delete, int* keyval, const MPI_Aint* extra_state);
int Attr_put(MPI_Comm comm, int keyval, const int* value);
int Comm_set_attr(MPI_Comm comm, int keyval, const MPI_Aint* value);
int Type_set_attr(MPI_Datatype datatype, int keyval, const MPI_Aint* value);
int Win_set_attr(MPI_Win win, int keyval, const MPI_Aint* value);
int Attr_get(MPI_Comm comm, int keyval, int* value, int* flag);
int Comm_get_attr(MPI_Comm comm, int keyval, MPI_Aint* value, int* flag);
int Type_get_attr(MPI_Datatype datatype, int keyval, MPI_Aint* value, int* flag);
int Win_get_attr(MPI_Win win, int keyval, MPI_Aint* value, int* flag);

// callbacks.cpp: MPI calls back into Fortran.
int Op_create(Procedure operation, int commute, MPI_Op* op);
int Op_create_c(Procedure operation, int commute, MPI_Op* op);
int Comm_create_errhandler(Procedure handler, MPI_Errhandler* errhandler);
int File_create_errhandler(Procedure handler, MPI_Errhandler* errhandler);
int Session_create_errhandler(Procedure handler, MPI_Errhandler* errhandler);
int Win_create_errhandler(Procedure handler, MPI_Errhandler* errhandler);
int Grequest_start(Procedure query, Procedure free, Procedure cancel, MPI_Aint* extra_state, MPI_Request* request);
int Register_datarep(const char* name, Procedure read, Procedure write, Procedure extent, const MPI_Aint* extra_state);
int Register_datarep_c(const char* name, Procedure read, Procedure write, Procedure extent,
                       const MPI_Aint* extra_state);

} // namespace cohort::fortran
