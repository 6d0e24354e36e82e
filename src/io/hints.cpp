#include "io/hints.hpp"

#include "base/text.hpp"
#include "registry/tables.hpp"

#include <algorithm>
#include <array>
#include <charconv>

#include <fcntl.h>

namespace cohort::io {
namespace {

using Choice = Hints::Choice;

/// Offsets within an aggregator's buffer travel in 32 bits.
constexpr Count largest_amount = 1024 * mebibyte;

constexpr std::array<std::string_view, 3> choice_names{"automatic", "enable", "disable"};
constexpr std::array<std::string_view, 7> style_names{"sequential", "random",      "reverse_sequential", "read_once",
                                                      "write_once", "read_mostly", "write_mostly"};

constexpr std::array<std::pair<std::string_view, Choice Hints::*>, 3> choices{{
    {"romio_cb_read", &Hints::collective_read},
    {"romio_cb_write", &Hints::collective_write},
    {"romio_ds_read", &Hints::sieving},
}};

/// Of two hints for the same field, the later one counts.
constexpr std::array<std::pair<std::string_view, Count Hints::*>, 5> amounts{{
    {"cb_buffer_size", &Hints::buffer_bytes},
    {"cb_block_size", &Hints::stripe_bytes},
    {"striping_unit", &Hints::stripe_bytes},
    {"ind_rd_buffer_size", &Hints::sieve_bytes},
    {"cb_nodes", &Hints::aggregators},
}};

std::optional<std::size_t> index_of(std::string_view word, std::span<const std::string_view> names) {
    const auto found =
        std::ranges::find_if(names, [&](std::string_view name) { return equal_ignoring_case(word, name); });
    return found == names.end() ? std::nullopt : std::optional(found - names.begin());
}

void accept_amount(std::string_view text, Count& amount) {
    if (const Count given = parse_amount(text).value_or(0); given > 0)
        amount = std::min(given, largest_amount);
}

} // namespace

Hints Hints::defaults(bool is_local, Count block_bytes) {
    // What goes to the page cache should still be in the processor's, but a mapping should cover its largest folios.
    // A server wants large requests.
    const Count buffer_bytes = is_local ? 2 * mebibyte : 8 * mebibyte;
    const Count stripe_bytes = std::min(block_bytes, largest_amount);
    return {.buffer_bytes = std::max(buffer_bytes, std::min(stripe_bytes, 16 * mebibyte)),
            .stripe_bytes = stripe_bytes,
            .sieve_bytes = is_local ? 512 * kibibyte : 4 * mebibyte};
}

int Hints::permissions_in(const Info* info) {
    const std::string_view text = (info ? info->hint("file_perm") : std::nullopt).value_or("");
    unsigned permissions = 0;
    const auto [end, error] = std::from_chars(text.begin(), text.end(), permissions, 8);
    return error == std::errc() && end == text.end() && permissions <= 0777 ? static_cast<int>(permissions) : 0666;
}

void Hints::accept(const Info* info) {
    if (!info)
        return;
    for (const auto& [key, field] : amounts)
        accept_amount(info->hint(key).value_or(""), this->*field);
    if (const std::optional<bool> buffers = info->boolean("collective_buffering"))
        collective_read = collective_write = *buffers ? Choice::automatic : Choice::disable;
    for (const auto& [key, field] : choices)
        if (const auto index = index_of(info->hint(key).value_or(""), choice_names))
            this->*field = static_cast<Choice>(*index);

    // ROMIO's form for "so many on every host". Its lists of host names are ignored.
    if (const std::string_view list = info->hint("cb_config_list").value_or(""); list == "*:*")
        aggregators_per_host = largest_amount;
    else if (list.starts_with("*:"))
        accept_amount(list.substr(2), aggregators_per_host);

    std::uint32_t styles = 0;
    for (const std::string& word : split_at(info->hint("access_style").value_or(""), ", "))
        if (const auto index = index_of(word, style_names))
            styles |= 1U << *index;
    access_style = styles != 0 ? styles : access_style;
}

void Hints::report(Info& info, int aggregator_count) const {
    for (const auto& [key, field] : amounts)
        info.set(key, std::to_string(field == &Hints::aggregators ? aggregator_count : this->*field));
    for (const auto& [key, field] : choices)
        info.set(key, choice_names.at(static_cast<std::size_t>(this->*field)));
    info.set("romio_ds_write", "disable");
    const bool buffers = collective_read != Choice::disable || collective_write != Choice::disable;
    info.set("collective_buffering", buffers ? "true" : "false");
    if (aggregators_per_host > 0)
        info.set("cb_config_list",
                 aggregators_per_host == largest_amount ? "*:*" : "*:" + std::to_string(aggregators_per_host));

    std::vector<std::string> styles;
    for (std::size_t index = 0; index < style_names.size(); ++index)
        if ((access_style >> index & 1) != 0)
            styles.emplace_back(style_names[index]);
    if (!styles.empty())
        info.set("access_style", join(styles, ","));
}

int Hints::advice() const {
    const auto has = [&](std::string_view style) { return (access_style >> *index_of(style, style_names) & 1) != 0; };
    return has("random") ? POSIX_FADV_RANDOM : has("sequential") ? POSIX_FADV_SEQUENTIAL : POSIX_FADV_NORMAL;
}

} // namespace cohort::io
