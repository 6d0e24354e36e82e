/// The name service: port names by service name, for all of one user's processes on a host.
///
/// It has no server and no thread. Each name is a memfd that its publisher holds open, and a lookup searches the
/// descriptors in /proc. So the kernel keeps other users out, a name goes when its publisher does, however that ends,
/// and a publisher that computes or is stopped holds nobody up. In a job on several hosts the launcher is told too.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace cohort {

/// Throws if the name is taken. Of several processes that publish a name at once, exactly one succeeds.
void publish_name(std::string_view service, std::string_view port);

/// Throws unless this process has published that port under that name.
void unpublish_name(std::string_view service, std::string_view port);
void unpublish_all_names();

std::optional<std::string> look_up_name(std::string_view service);

} // namespace cohort
