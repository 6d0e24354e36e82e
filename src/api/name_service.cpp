/// Publishing port names. No info key is used.
#include "runtime/name_service.hpp"

#include "api/entry.hpp"
#include "objects/info.hpp"
#include "runtime/launcher.hpp"

namespace cohort::api {
namespace {

constexpr std::size_t longest_name = MPI_MAX_PORT_NAME - 1;

std::string_view checked(std::string_view name, const char* parameter, int error_class) {
    if (name.empty() || name.size() > longest_name)
        fail(error_class, "{} has {} characters, but must have 1-{}", parameter, name.size(), longest_name);
    return name;
}

} // namespace

void Publish_name(std::string_view service, const Info* /*info*/, std::string_view port) {
    checked(service, "service_name", MPI_ERR_SERVICE);
    publish_name(service, checked(port, "port_name", MPI_ERR_PORT));
}

void Unpublish_name(std::string_view service, const Info* /*info*/, std::string_view port) {
    unpublish_name(checked(service, "service_name", MPI_ERR_SERVICE), port);
}

void Lookup_name(std::string_view service, const Info* /*info*/, char* port) {
    required(port, "port_name");
    const std::optional<std::string> found = look_up_name(checked(service, "service_name", MPI_ERR_NAME));
    if (!found)
        fail(MPI_ERR_NAME, "no process of this user on host {} has published the name '{}'",
             Launcher::get().job.host_name, service);
    copy_string(*found, port, MPI_MAX_PORT_NAME, "port_name");
}

} // namespace cohort::api

#include "name_service.inc"
