#include "dynamic/port_name.hpp"

#include "base/hash.hpp"
#include "base/text.hpp"

#include <utility>

namespace cohort {
namespace {

constexpr std::string_view prefix = "cohort:";

std::string with_checksum(std::string_view contact) {
    return fmt::format("{}{}:{:08x}", prefix, contact, static_cast<std::uint32_t>(hash_of(contact)));
}

} // namespace

std::string port_name_of(ipc::Contact contact) {
    constexpr std::size_t longest = 255;
    const std::vector<IpAddress> all = std::exchange(contact.addresses, {});
    for (const bool version_4 : {true, false})
        for (const IpAddress& address : all)
            if (address.is_version_4() == version_4)
                contact.addresses.push_back(address);
    while (!contact.addresses.empty() && with_checksum(contact.text()).size() > longest)
        contact.addresses.pop_back();
    return with_checksum(contact.text());
}

ipc::Contact parse_port_name(std::string_view name) {
    const std::vector<std::string> words = split_at(replace_all(name, "\xef\xbb\xbf", ""), " \t\r\n");
    if (words.empty())
        fail(MPI_ERR_PORT, "port_name is empty");
    const std::string_view word = words.front();
    if (!word.starts_with(prefix))
        fail(MPI_ERR_PORT, "port_name is not a name that Cohort's MPI_Open_port has given, which starts with '{}'",
             prefix);
    const std::string_view text = word.substr(0, std::max(word.rfind(':'), prefix.size())).substr(prefix.size());
    const std::optional<ipc::Contact> contact = ipc::Contact::parse(text);
    if (!contact || words.size() > 1 || word != with_checksum(text))
        fail(MPI_ERR_PORT, "port_name has been cut short or changed since MPI_Open_port gave it");
    return *contact;
}

} // namespace cohort
