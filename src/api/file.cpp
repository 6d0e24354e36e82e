/// Opening, closing and managing files: their views, pointers, hints and data representations.
#include "io/file.hpp"

#include "api/entry.hpp"
#include "api/group.hpp"
#include "api/raise.hpp"
#include "base/quotes.hpp"

namespace cohort::api {
namespace {

template <typename Int>
io::DataRepresentation::Conversion conversion_by(int (*function)(void*, MPI_Datatype, Int, void*, MPI_Offset, void*),
                                                 void* state) {
    if (!function)
        return {};
    // No call converts more than a few MiB, so its count fits in an int.
    return [=](void* userbuf, MPI_Datatype type, Count count, void* filebuf, Count position) {
        return function(userbuf, type, static_cast<Int>(count), filebuf, position, state);
    };
}

/// A new type with the same constructor, unless it is predefined.
Ref<Datatype> copy_of(Datatype& type) {
    if (type.is_predefined())
        return &type;
    const Ref<Datatype> copy = make<Datatype>(type.map());
    copy->contents = type.contents;
    copy->commit();
    return copy;
}

} // namespace

// Errors are returned by default, so a rank with an invalid argument must still take part in a collective call.

void File_open(Communicator& comm, Argument<const char*> name, int amode, Argument<MPI_Info> info, MPI_File& result) {
    result = MPI_FILE_NULL;
    File::OpenArguments arguments;
    arguments.invalid = try_locally(comm.local, [&] { arguments = {name, amode, info, {}}; });
    const Ref<File> file = File::open(comm, arguments);
    file->error_handler = null_file().error_handler;
    store_handle(result, file);
}

void File_close(MPI_File& handle) {
    const Ref<File> file = &resolve(handle, "fh");
    release_handle(handle);
    raise_errors_on(file, [&] { file->close(); });
}

void File_delete(std::string_view name, const Info* /*info*/) {
    const Unlocked unlocked;
    io::Storage::remove(name);
}

void File_set_size(File& file, Count size) {
    file.set_size(size);
}

void File_preallocate(File& file, Count size) {
    file.preallocate(size);
}

void File_get_size(const File& file, Count& size) {
    size = file.size();
}

void File_get_group(const File& file, MPI_Group& result) {
    store_group_handle(result, file.comm->local.processes, file.comm->session);
}

void File_get_amode(const File& file, int& amode) {
    amode = file.amode;
}

void File_set_info(File& file, Argument<MPI_Info> info) {
    const Info* hints = nullptr;
    std::optional<Error> invalid = try_locally(file.comm->local, [&] { hints = info; });
    file.set_info(hints);
    if (invalid)
        throw std::move(*invalid);
}

void File_get_info(const File& file, MPI_Info& result) {
    store_handle(result, file.info());
}

void File_set_view(File& file, Count displacement, Argument<MPI_Datatype> etype, Argument<MPI_Datatype> filetype,
                   Argument<const char*> datarep, Argument<MPI_Info> info) {
    File::ViewArguments arguments;
    arguments.invalid = try_locally(file.comm->local, [&] {
        arguments = {displacement,
                     &resolve(etype.value, etype.name),
                     &resolve(filetype.value, filetype.name),
                     datarep,
                     info,
                     {}};
    });
    file.set_view(arguments);
}

void File_get_view(const File& file, Count& displacement, MPI_Datatype& etype, MPI_Datatype& filetype, char* datarep) {
    const io::View& view = *file.view();
    copy_string(view.representation.name, datarep, MPI_MAX_DATAREP_STRING, "datarep");
    displacement = view.displacement;
    store_handle(etype, copy_of(*view.etype));
    store_handle(filetype, copy_of(*view.filetype));
}

void File_get_byte_offset(const File& file, Count offset, Count& displacement) {
    displacement = file.byte_offset(offset);
}

void File_get_type_extent(const File& file, const Datatype& type, Count& extent) {
    extent = file.view()->representation.in_file(type)->extent();
}

void File_seek(File& file, Count offset, int whence) {
    file.seek(offset, whence);
}

void File_get_position(const File& file, Count& offset) {
    file.check_seekable();
    offset = file.pointer;
}

void File_seek_shared(File& file, Count offset, int whence) {
    file.seek_shared(offset, whence);
}

void File_get_position_shared(File& file, Count& offset) {
    offset = file.shared.pointer();
}

void File_set_atomicity(File& file, int flag) {
    file.set_atomicity(flag != 0);
}

void File_get_atomicity(const File& file, int& flag) {
    flag = file.is_atomic();
}

void File_sync(File& file) {
    file.sync();
}

template <typename Function>
void Register_datarep(std::string_view name, Argument<Function*> read, Argument<Function*> write,
                      MPI_Datarep_extent_function* extent, void* state) {
    if (name.empty() || name.size() >= MPI_MAX_DATAREP_STRING)
        fail(MPI_ERR_ARG, "datarep is {}, but must have 1 to {} characters", in_quotes(name),
             MPI_MAX_DATAREP_STRING - 1);
    if (!extent)
        reject_null("dtype_file_extent_fn");
    io::DataRepresentation::add(
        {.name = std::string(name),
         .read = conversion_by(read.value, state),
         .write = conversion_by(write.value, state),
         .extent = [=](MPI_Datatype type, MPI_Aint* result) { return extent(type, result, state); }});
}

} // namespace cohort::api

#include "file.inc"
