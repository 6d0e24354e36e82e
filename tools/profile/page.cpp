#include "profile/page.hpp"

namespace cohort::profile {
namespace {

/// What comes before, between and after the two pieces of data.
constexpr std::array<std::string_view, 3> parts{
#include "profile_page.inc"
};

} // namespace

void write_page(const JobProfile& job, const Sink& out) {
    out(parts[0]);
    write_profile_json(job, out);
    out(parts[1]);
    write_lanes_json(job, out);
    out(parts[2]);
}

} // namespace cohort::profile
