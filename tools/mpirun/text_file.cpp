#include "mpirun/text_file.hpp"

#include "base/error.hpp"
#include "base/quotes.hpp"
#include "base/text.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <fstream>
#include <utility>

namespace cohort::tools {
namespace {

/// Collects the words of a line and of its continuation lines.
class WordSplitter {
public:
    /// Returns whether the next line continues this one.
    bool add(std::string_view line) {
        line = line.substr(0, line.find_last_not_of(" \t") + 1); // Nobody sees blanks after a backslash.
        for (std::size_t place = 0; place < line.size(); ++place) {
            const char letter = line[place];
            if (letter == '\\' && quote_ != '\'') {
                if (++place == line.size())
                    return true;
                if (quote_ != 0 && line[place] != '"' && line[place] != '\\')
                    word() += letter;
                word() += line[place];
            } else if (quote_ == 0 ? letter == '"' || letter == '\'' : letter == quote_) {
                quote_ = quote_ == 0 ? letter : '\0';
                word();
            } else if (quote_ == 0 && (letter == ' ' || letter == '\t')) {
                is_in_word_ = false;
            } else if (letter == '#' && !is_in_word_) {
                break;
            } else {
                word() += letter;
            }
        }
        return false;
    }

    std::vector<std::string> take() {
        if (quote_ != 0)
            fail(MPI_ERR_ARG, "the line lacks a closing {}", quote_);
        is_in_word_ = false;
        return std::exchange(words_, {});
    }

private:
    std::string& word() { return std::exchange(is_in_word_, true) ? words_.back() : words_.emplace_back(); }

    std::vector<std::string> words_;
    bool is_in_word_ = false;
    char quote_ = 0;
};

} // namespace

std::string read_text_file(const std::string& path, std::string_view kind) {
    std::ifstream file(path, std::ios::binary);
    std::string text;
    for (std::array<char, 4096> block{}; file && text.size() <= largest_text_file;)
        text.append(block.data(), file.read(block.data(), block.size()).gcount());
    if (text.size() > largest_text_file)
        fail(MPI_ERR_ARG, "the {} {} is larger than the limit of {} MiB", kind, in_quotes(path),
             largest_text_file >> 20);
    if (!file.eof())
        fail(MPI_ERR_ARG, "cannot read the {} {}: {}", kind, in_quotes(path), std::strerror(errno));
    return text;
}

void for_each_line(std::string_view text, std::string_view file_name,
                   const std::function<void(std::string_view line)>& visit) {
    if (text.find('\0') != std::string_view::npos)
        fail(MPI_ERR_ARG, "{} is not plain text; save it as ASCII or UTF-8", file_name);
    // Files that were joined with cat have a byte-order mark in the middle, and web pages give no-break spaces.
    std::string plain = replace_all(replace_all(text, "\xef\xbb\xbf", ""), "\xc2\xa0", " ");
    plain = replace_all(replace_all(plain, "\r\n", "\n"), "\r", "\n");

    std::string_view rest = plain;
    for (int number = 1; !rest.empty(); ++number) {
        const std::string_view line = rest.substr(0, rest.find('\n'));
        rest.remove_prefix(std::min(line.size() + 1, rest.size()));
        try {
            visit(line);
        } catch (const Error& error) {
            fail(MPI_ERR_ARG, "{}:{}: {}", file_name, number, error.message);
        }
    }
}

void for_each_line_of_words(std::string_view text, std::string_view file_name,
                            const std::function<void(const std::vector<std::string>& words)>& visit) {
    WordSplitter splitter;
    // The added empty line ends a last line that asks to be continued.
    for_each_line(std::string(text) + "\n\n", file_name, [&](std::string_view line) {
        if (splitter.add(line))
            return;
        if (const std::vector<std::string> words = splitter.take(); !words.empty())
            visit(words);
    });
}

} // namespace cohort::tools
