#include "wrappers/parse_tree.hpp"

#include "base/text.hpp"

#include <algorithm>
#include <deque>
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

/// The size of an array that is declared as "(2 [0] AS_EXPLICIT 1 3 0 9 )", with each lower and upper bound.
std::optional<std::int64_t> array_size(std::string_view specification) {
    const std::vector<std::string> bounds = split_at(between(specification, "AS_EXPLICIT", ")"), " ");
    if (bounds.empty() || bounds.size() % 2 != 0)
        return {};
    std::int64_t size = 1;
    for (std::size_t at = 0; at < bounds.size(); at += 2) {
        const std::optional<int> lower = natural_number(bounds[at]);
        const std::optional<int> upper = natural_number(bounds[at + 1]);
        if (!lower || !upper || __builtin_mul_overflow(size, std::int64_t{*upper} - *lower + 1, &size))
            return {};
    }
    return size;
}

/// The length of the designator at the start of "solve:cells(1 , 2) % mass 0".
std::size_t designator_length(std::string_view text) {
    int depth = 0;
    for (std::size_t at = 1; at + 1 < text.size(); ++at) {
        depth += int{text[at] == '('} - int{text[at] == ')'};
        if (depth == 0 && text[at] == ' ' && text[at - 1] != '%' && text[at + 1] != '%')
            return at;
    }
    return text.size();
}

/// Each scope lists its symbols before its code, so the latest declaration of a name is the one that counts.
class Reader {
public:
    void read(std::string_view line) {
        if (line.starts_with("procedure name = ")) {
            procedure_ = line.substr(line.rfind(' ') + 1);
            symbol_ = nullptr;
            blocks_.clear();
        } else if (line.starts_with("BLOCK") || line.starts_with("ASSOCIATE")) {
            mark_unknown(line);
            blocks_.emplace_front();
        } else if (line.starts_with("END BLOCK") || line.starts_with("END ASSOCIATE")) {
            symbol_ = nullptr;
            if (!blocks_.empty())
                blocks_.pop_front();
        } else if (line.starts_with("code:")) {
            finish_declarations();
        } else if (line.starts_with("ASSIGN ")) {
            read_assignment(line.substr(line.find(' ') + 1));
        } else if (line.starts_with("CALL ")) {
            read_call(line);
        } else if (!read_declaration(line)) {
            mark_unknown(line);
        }
    }

    ParseTree finish() {
        for (FortranCall& call : tree_.calls)
            if (const auto found = dummies_.find(call.callee); found != dummies_.end())
                call.dummies = found->second;
        return std::move(tree_);
    }

private:
    using Type = std::vector<std::string>; ///< As in {"REAL", "8"} and {"DERIVED", "cell"}.

    struct Symbol {
        std::size_t variable = 0;
        Type type;
        std::optional<std::int64_t> elements = 1;
    };
    using Scope = std::map<std::string, Symbol>;

    bool read_declaration(std::string_view line) {
        if (line.starts_with("symtree: ")) {
            name_ = between(line, "symbol: '", "'");
        } else if (line.starts_with("type spec : ")) {
            symbol_ = &(blocks_.empty() ? scopes_[procedure_] : blocks_.front())[name_];
            *symbol_ = {tree_.variables.size(), split_at(between(line, "(", ")"), " ")};
            tree_.variables.emplace_back();
        } else if (line.starts_with("attributes: ") && symbol_) {
            read_attributes(split_at(line, " ()"));
        } else if (line.starts_with("value: ") && symbol_) {
            tree_.variables[symbol_->variable].add(values(line.substr(line.find(' ') + 1)));
        } else if (line.starts_with("Array spec:") && symbol_) {
            symbol_->elements = array_size(line);
        } else if (line.starts_with("Formal arglist:")) {
            if (is_contained_)
                formals_[name_] = split_at(line.substr(line.find(':') + 1), " ");
        } else if (line.starts_with('(')) { // A component of a derived type: "(mass (REAL 8) ...)".
            components_[name_][std::string(between(line, "(", " "))] = split_at(between(line, " (", ")"), " ");
        } else {
            return false;
        }
        return true;
    }

    void read_attributes(const std::vector<std::string>& attributes) {
        const auto has = [&](std::initializer_list<std::string_view> any) {
            return std::ranges::find_first_of(attributes, any) != attributes.end();
        };
        is_contained_ = has({"MODULE-PROC", "INTERNAL-PROC"}) && !has({"USE-ASSOC"});
        if (has({"MODULE"}) && !has({"USE-ASSOC"}))
            module_ = name_;
        // Code in other files may assign these, or any code under another name.
        const bool is_shared = has({"USE-ASSOC", "IN-COMMON", "IN-NAMELIST", "TARGET", "POINTER", "CRAY-POINTEE",
                                    "VOLATILE", "BIND", "ASSOCIATE-VAR"});
        tree_.variables[symbol_->variable].has_unknown = is_shared && !has({"PARAMETER"});
        if (has({"DUMMY"}))
            own_dummies_.push_back(symbol_->variable);
        if (has({"VARIABLE"}) && !has({"PRIVATE", "PROTECTED"}))
            public_.push_back(symbol_->variable);
    }

    /// Called after a scope's last symbol, when it is known what sort of scope that is.
    void finish_declarations() {
        const auto formals = formals_.extract(procedure_);
        if (!formals.empty()) {
            std::vector<std::size_t> variables;
            for (const std::string& name : formals.mapped())
                if (const Symbol* dummy = find(procedure_, name))
                    variables.push_back(dummy->variable);
            const auto [entry, is_new] = dummies_.try_emplace(procedure_, variables);
            if (!is_new || variables.size() != formals.mapped().size())
                entry->second.reset();
        }
        // An external procedure often declares a buffer with one type and is passed others, each with its datatype.
        for (const std::size_t variable : own_dummies_)
            tree_.variables[variable].has_unknown |= formals.empty();
        for (const std::size_t variable : public_)
            tree_.variables[variable].has_unknown |= procedure_ == module_;
        own_dummies_.clear();
        public_.clear();
    }

    void read_assignment(std::string_view text) {
        const std::size_t length = designator_length(text);
        const Values assigned = values(text.substr(std::min(length + 1, text.size())));
        for (const std::size_t variable : values(text.substr(0, length)).variables)
            tree_.variables[variable].add(assigned);
    }

    void read_call(std::string_view line) {
        FortranCall call{procedure_, std::string(between(line, " ", " ")), {}, {}};
        for (const std::string_view list : split_parentheses(line).groups)
            for (std::string_view text : split_parentheses(list).groups) {
                if (const std::size_t equals = text.find(" = "); equals < text.find_first_of("('"))
                    text.remove_prefix(equals + 3); // A keyword.
                call.arguments.push_back(argument(text));
            }
        tree_.calls.push_back(std::move(call));
    }

    ActualArgument argument(std::string_view text) {
        ActualArgument result;
        result.values = values(text);
        const Level level = split_parentheses(text);
        const std::vector<std::string> names = split_at(level.outside, " %:");
        const Symbol* symbol = names.size() < 2 ? nullptr : find(names[0], names[1]);
        if (!symbol)
            return result;
        Type type = symbol->type;
        for (std::size_t index = 2; type.size() >= 2 && index < names.size(); ++index)
            type = components_[type[1]][names[index]];
        result.designator = join(std::span(names).subspan(1), "%");
        result.is_derived = !type.empty() && type[0] == "DERIVED";
        std::vector<std::string> visited;
        add_intrinsic_types(type, result.types, visited);
        if (names.size() == 2 && (level.groups.empty() || level.groups[0] == "FULL"))
            result.elements = symbol->elements;
        return result;
    }

    void add_intrinsic_types(const Type& type, std::vector<IntrinsicType>& types, std::vector<std::string>& visited) {
        if (type.size() < 2 || std::ranges::count(visited, type[1]) != 0)
            return;
        if (type[0] != "DERIVED") {
            types.push_back({type[0], natural_number(type[1]).value_or(0)});
            return;
        }
        visited.push_back(type[1]); // A type may point to itself.
        for (const auto& [name, component] : components_[type[1]])
            add_intrinsic_types(component, types, visited);
    }

    /// Understands "538", "mpi_datatype(538)", "solve:types(1)", "solve:t % mpi_val" and lists like "(/ 537 , 538 /)".
    Values values(std::string_view text) {
        if (text.starts_with("(/ ") && text.ends_with(" /)")) {
            Values all;
            for (const std::string& element : split_at(text.substr(3, text.size() - 6), " ,"))
                all.add(values(element));
            return all;
        }
        const Level level = split_parentheses(text);
        const bool is_handle = level.outside == "mpi_datatype" && level.groups.size() == 1;
        if (const std::optional<int> number = natural_number(is_handle ? level.groups[0] : text))
            return {{*number}, {}};
        const std::vector<std::string> names = split_at(level.outside, " %:");
        if (names.size() == 2 || (names.size() == 3 && names[2] == "mpi_val"))
            if (const Symbol* symbol = find(names[0], names[1]))
                return {{}, {symbol->variable}};
        mark_unknown(text);
        return {{}, {}, true};
    }

    /// Code that is not understood may change or test any variable that it names, as "scope:name".
    void mark_unknown(std::string_view code) {
        for (const std::string& word : split_at(code, " ()[],=%")) {
            const std::vector<std::string> names = split_at(word, ":");
            for (std::size_t index = 1; index < names.size(); ++index)
                if (const Symbol* symbol = find(names[index - 1], names[index]))
                    tree_.variables[symbol->variable].has_unknown = true;
        }
    }

    const Symbol* find(const std::string& scope, const std::string& name) const {
        const auto in = [&](const Scope& symbols) { return symbols.contains(name) ? &symbols.at(name) : nullptr; };
        if (const auto found = scopes_.find(scope); found != scopes_.end())
            return in(found->second);
        // Any other scope is an enclosing block, which code calls by its label or as "block@1".
        for (const Scope& block : blocks_)
            if (const Symbol* symbol = in(block))
                return symbol;
        return nullptr;
    }

    ParseTree tree_;
    std::map<std::string, Scope> scopes_;
    std::deque<Scope> blocks_; ///< Innermost first.
    std::map<std::string, std::map<std::string, Type>> components_;
    std::map<std::string, std::vector<std::string>> formals_; ///< Of contained procedures whose code is yet to come.
    std::map<std::string, std::optional<std::vector<std::size_t>>> dummies_; ///< Empty if the name is ambiguous.
    std::string module_;
    std::string procedure_;
    std::vector<std::size_t> own_dummies_; ///< The dummy arguments of the scope whose symbols are being listed.
    std::vector<std::size_t> public_;      ///< Its variables that other files see if it is a module.
    std::string name_;                     ///< Of the symbol that is being described.
    Symbol* symbol_ = nullptr;
    bool is_contained_ = false;
};

} // namespace

void Values::add(const Values& more) {
    constants.insert(constants.end(), more.constants.begin(), more.constants.end());
    variables.insert(variables.end(), more.variables.begin(), more.variables.end());
    has_unknown |= more.has_unknown;
}

ParseTree read_parse_tree(std::string_view text) {
    Reader reader;
    for (const std::string& line : split_at(text, "\n"))
        if (const std::size_t start = line.find_first_not_of(" 0123456789"); start != std::string::npos) // Labels too.
            reader.read(std::string_view(line).substr(start));
    return reader.finish();
}

} // namespace cohort::tools
