/// The name of a port: "cohort:", a contact with its secrets (ipc/contact.hpp), a colon and a checksum.
///
/// The checksum keeps a garbled name from leading to some other host.
#pragma once

#include "ipc/contact.hpp"

namespace cohort {

/// Leaves out the addresses that would make it longer than 255 characters, which is all that MPICH's programs have room
/// for.
std::string port_name_of(ipc::Contact contact);

/// Ignores blanks and line ends around it, as a file may add. Throws unless it is a whole name.
ipc::Contact parse_port_name(std::string_view name);

} // namespace cohort
