#include "wrappers/parse_tree.hpp"

#include "base/text.hpp"

#include <limits>
#include <map>

namespace cohort::tools {
namespace {

/// The text between the first `opening` and the next `closing`, or nothing.
std::string_view between(std::string_view text, std::string_view opening, std::string_view closing) {
    const std::size_t found = text.find(opening);
    if (found == std::string_view::npos)
        return {};
    text.remove_prefix(found + opening.size());
    return text.substr(0, text.find(closing));
}

struct Level {
    std::string outside;                  ///< All that is not in parentheses.
    std::vector<std::string_view> groups; ///< What each outermost pair of them holds.
};

Level split_parentheses(std::string_view text) {
    Level level;
    int depth = 0;
    bool is_quoted = false;
    std::size_t start = 0;
    for (std::size_t at = 0; at < text.size(); ++at) {
        is_quoted ^= text[at] == '\'';
        if (!is_quoted && text[at] == '(') {
            start = depth++ == 0 ? at + 1 : start;
        } else if (!is_quoted && text[at] == ')') {
            if (--depth == 0)
                level.groups.push_back(text.substr(start, at - start));
        } else if (depth == 0) {
            level.outside += text[at];
        }
    }
    return level;
}

std::optional<int> natural_number(std::string_view text) {
    return number_between(text.substr(0, text.find('_')), 0, std::numeric_limits<int>::max());
}

/// Each scope lists its symbols before its code, so the latest declaration of a name is the one that counts.
class Reader {
public:
    void read(std::string_view line) {
        if (line.starts_with("procedure name = ")) {
            procedure_ = scope_ = line.substr(line.rfind(' ') + 1);
        } else if (line.starts_with("BLOCK") || line.starts_with("ASSOCIATE")) {
            scope_ = "block"; // Code refers to it as "block@1".
        } else if (line.starts_with("symtree: ")) {
            symbol_ = between(line, "symbol: '", "'");
        } else if (line.starts_with("type spec : ")) {
            types_[scope_ + ':' + symbol_] = split_at(between(line, "(", ")"), " ");
        } else if (line.starts_with('(')) { // A component of a derived type: "(mass (REAL 8) ...)".
            types_[symbol_ + '%' + std::string(between(line, "(", " "))] = split_at(between(line, " (", ")"), " ");
        } else if (line.starts_with("CALL ")) {
            FortranCall& call = calls.emplace_back(FortranCall{procedure_, std::string(between(line, " ", " ")), {}});
            for (const std::string_view list : split_parentheses(line).groups)
                for (const std::string_view text : split_parentheses(list).groups)
                    call.arguments.push_back(argument(text));
        }
    }

    std::vector<FortranCall> calls;

private:
    /// One of "538", "mpi_datatype(538)" and "solve:cells(FULL) % mass", perhaps after "keyword = ".
    ActualArgument argument(std::string_view text) const {
        const Level level = split_parentheses(text);
        const std::vector<std::string> names = split_at(level.outside.substr(level.outside.find('=') + 1), " %:");
        ActualArgument result;
        if (names.size() == 1)
            result.value = natural_number(level.groups.size() == 1 ? level.groups[0] : names[0]);
        if (names.size() < 2)
            return result;

        const Type* type = find(names[0].substr(0, names[0].find('@')) + ':' + names[1]);
        for (std::size_t index = 2; type && index < names.size(); ++index)
            type = find((*type)[1] + '%' + names[index]);
        if (type)
            result = {join(std::span(names).subspan(1), "%"), (*type)[0], natural_number((*type)[1]).value_or(0), {}};
        return result;
    }

    using Type = std::vector<std::string>; ///< As in {"REAL", "8"} and {"DERIVED", "cell"}.

    const Type* find(const std::string& name) const {
        const auto found = types_.find(name);
        return found == types_.end() || found->second.size() < 2 ? nullptr : &found->second;
    }

    std::map<std::string, Type> types_; ///< Of "scope:variable" and of "type%component".
    std::string procedure_;
    std::string scope_;
    std::string symbol_;
};

} // namespace

std::vector<FortranCall> calls_in(std::string_view parse_tree) {
    Reader reader;
    for (const std::string& line : split_at(parse_tree, "\n"))
        if (const std::size_t start = line.find_first_not_of(" 0123456789"); start != std::string::npos) // Labels too.
            reader.read(std::string_view(line).substr(start));
    return std::move(reader.calls);
}

} // namespace cohort::tools
