#include "adapters.hpp"

#include "arguments.hpp"

#include <cstring>
#include <set>

namespace cohort::foreign {
namespace {

/// An int of this value that lasts as long as the process.
const int* lasting(int value) {
    static std::mutex mutex;
    static auto& values = *new std::set<int>;
    const std::scoped_lock lock(mutex);
    return &*values.insert(value).first;
}

/// A predefined attribute is a pointer to an int, which may be a constant.
int with_foreign_attribute(int code, int keyval, void* value, const int* flag) {
    if (code != MPI_SUCCESS || *flag == 0)
        return code;
    const auto convert = [&](int (*conversion)(int)) {
        const int*& attribute = *static_cast<const int**>(value);
        attribute = lasting(conversion(*attribute));
    };
    switch (keyval) {
    case MPI_HOST:
    case MPI_IO: convert(foreign_number<ranks>); break;
    case MPI_LASTUSEDCODE: convert(foreign_code); break;
    case MPI_WIN_CREATE_FLAVOR: convert(foreign_number<flavors>); break;
    case MPI_WIN_MODEL: convert(foreign_number<memory_models>); break;
    default: break;
    }
    return code;
}

/// The integers of an array type end with its order. Before that, a darray has its distributions, their arguments and
/// the sizes of the process grid.
int with_foreign_contents(int code, MPI_Datatype type, int* integers) {
    MPI_Count count = 0;
    std::array<MPI_Count, 3> others{};
    int combiner = MPI_COMBINER_NAMED;
    if (code == MPI_SUCCESS)
        core.Type_get_envelope_c(type, &count, &others[0], &others[1], &others[2], &combiner);
    if (combiner != MPI_COMBINER_SUBARRAY && combiner != MPI_COMBINER_DARRAY)
        return code;
    int* const order = integers + count - 1;
    *order = foreign_number<orders>(*order);
    if (combiner == MPI_COMBINER_DARRAY) {
        const MPI_Count dimensions = integers[2];
        int* const arguments = order - 2 * dimensions;
        std::transform(arguments - dimensions, arguments, arguments - dimensions, foreign_number<distributions>);
        std::transform(arguments, arguments + dimensions, arguments, foreign_number<distribution_arguments>);
    }
    return code;
}

} // namespace

int Attr_get(MPI_Comm comm, int keyval, void* value, int* flag) {
    return with_foreign_attribute(core.Attr_get(comm, keyval, value, flag), keyval, value, flag);
}

int Comm_get_attr(MPI_Comm comm, int keyval, void* value, int* flag) {
    return with_foreign_attribute(core.Comm_get_attr(comm, keyval, value, flag), keyval, value, flag);
}

int Win_get_attr(MPI_Win win, int keyval, void* value, int* flag) {
    return with_foreign_attribute(core.Win_get_attr(win, keyval, value, flag), keyval, value, flag);
}

int Type_get_contents(MPI_Datatype type, int max_integers, int max_addresses, int max_types, int* integers,
                      MPI_Aint* addresses, MPI_Datatype* types) {
    const int code = core.Type_get_contents(type, max_integers, max_addresses, max_types, integers, addresses, types);
    return with_foreign_contents(code, type, integers);
}

int Type_get_contents_c(MPI_Datatype type, MPI_Count max_integers, MPI_Count max_addresses, MPI_Count max_counts,
                        MPI_Count max_types, int* integers, MPI_Aint* addresses, MPI_Count* counts,
                        MPI_Datatype* types) {
    const int code = core.Type_get_contents_c(type, max_integers, max_addresses, max_counts, max_types, integers,
                                              addresses, counts, types);
    return with_foreign_contents(code, type, integers);
}

/// Leaves out the hints whose keys are too long for the other MPI. The program would list them cut short, and then not
/// find them.
int Comm_get_info(MPI_Comm comm, MPI_Info* info) {
    const int code = core.Comm_get_info(comm, info);
    int count = 0;
    if (code == MPI_SUCCESS)
        core.Info_get_nkeys(*info, &count);
    std::array<char, MPI_MAX_INFO_KEY + 1> key{};
    while (count-- > 0)
        if (core.Info_get_nthkey(*info, count, key.data()) == MPI_SUCCESS && std::strlen(key.data()) >= max_info_key)
            core.Info_delete(*info, key.data());
    return code;
}

int Comm_split_type(MPI_Comm comm, int type, int key, MPI_Info info, MPI_Comm* result) {
    const char* resource = resource_of_split_type(type);
    if (!resource)
        return core.Comm_split_type(comm, type, key, info, result);
    MPI_Info guide = MPI_INFO_NULL;
    core.Info_create(&guide);
    core.Info_set(guide, "mpi_hw_resource_type", resource);
    const int code = core.Comm_split_type(comm, MPI_COMM_TYPE_HW_GUIDED, key, guide, result);
    core.Info_free(&guide);
    return code;
}

/// Where a call has returned only a class, the program still gets its message.
int Error_string(int code, char* string, int* length) {
    return core.Error_string(latest_code_of(code), string, length);
}

/// Programs conclude from it which constants their mpi.h had.
int Get_version(int* major, int* minor) {
    const int code = core.Get_version(major, minor);
    if (code == MPI_SUCCESS) {
        *major = version;
        *minor = subversion;
    }
    return code;
}

} // namespace cohort::foreign
