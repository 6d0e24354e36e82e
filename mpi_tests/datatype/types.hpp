/// What the datatype tests share.
#pragma once

#include "support/mpi_test.hpp"

#include <array>
#include <numeric>
#include <string>
#include <utility>
#include <vector>

/// Owns a derived datatype.
class Type {
public:
    /// Calls a constructor with all its arguments but the last, and commits the result.
    template <typename... Parameters, typename... Arguments>
    explicit Type(int (*constructor)(Parameters...), const Arguments&... arguments) {
        REQUIRE(constructor(plain(arguments)..., &handle_) == MPI_SUCCESS);
        REQUIRE(MPI_Type_commit(&handle_) == MPI_SUCCESS);
    }
    Type(const Type&) = delete;
    Type& operator=(const Type&) = delete;
    ~Type() { MPI_Type_free(&handle_); }

    operator MPI_Datatype() const { return handle_; }

private:
    template <typename T>
    static const T* plain(const std::vector<T>& array) {
        return array.data();
    }
    static const auto& plain(const auto& value) { return value; }

    MPI_Datatype handle_ = MPI_DATATYPE_NULL;
};

using Ints = std::vector<int>;
using Addresses = std::vector<MPI_Aint>;
using LargeCounts = std::vector<MPI_Count>;
using Types = std::vector<MPI_Datatype>;

/// The lower bound and the extent.
inline Addresses bounds_of(MPI_Datatype type) {
    Addresses bounds(2);
    MPI_Type_get_extent(type, &bounds.front(), &bounds.back());
    return bounds;
}

/// Which elements of an array `count` of a type made of MPI_INT picks, in order. They may lie before its address.
inline Ints picked_by(MPI_Datatype type, int count = 1) {
    constexpr int reach = 500;
    Ints numbers(2 * std::size_t{reach});
    std::iota(numbers.begin(), numbers.end(), -reach);
    int bytes = 0;
    MPI_Pack_size(count, type, MPI_COMM_SELF, &bytes);
    Ints picked(bytes / sizeof(int));
    int position = 0;
    REQUIRE(MPI_Pack(&numbers[reach], count, type, picked.data(), bytes, &position, MPI_COMM_SELF) == MPI_SUCCESS);
    REQUIRE(position == bytes);
    return picked;
}

/// Checks that a call failed with this class, and with a message that says this.
inline void check_error(int code, int expected_class, const std::string& expected_text) {
    const std::string message = message_of(code);
    CAPTURE(message, expected_text);
    CHECK(class_of(code) == expected_class);
    CHECK(message.find(expected_text) != std::string::npos);
}
