#include "datatype/datatype.hpp"

#include <fmt/core.h>

#include <limits>

namespace cohort {

Datatype::Datatype(TypeMap map) : map_(std::move(map)) {
    dense_ = size() == 0 || (map_.layout.is_one_run() && extent() == size());
    if (map_.signature.size() == 1)
        basic_type_ = map_.signature.front().type->basic_type();
    if (!basic_type_)
        return;
    family_ = basic_type_->family();
    if (dense_ && basic_type_->is_dense() && size() == basic_type_->size() && true_lower_bound() == 0)
        representation_ = basic_type_->representation();
}

Datatype::Datatype(TypeMap map, Family family, Representation representation) : Datatype(std::move(map)) {
    basic_type_ = this;
    family_ = family;
    representation_ = representation;
    make_predefined();
}

std::string Datatype::description() const {
    if (!name.empty())
        return name;
    if (predefined_)
        return basic_type_ == this ? "a predefined datatype" : "a Fortran kind like " + basic_type_->description();
    if (basic_type_)
        return fmt::format("a derived datatype of {} {}", size() / basic_type_->size(), basic_type_->name);
    return fmt::format("a derived datatype of {} bytes", size());
}

void Datatype::commit() {
    committed_ = true;
    if (dense_ && true_lower_bound() == 0 && size() <= std::numeric_limits<std::int32_t>::max())
        plain_size_ = static_cast<std::int32_t>(size());
}

void Datatype::make_predefined() {
    predefined_ = true;
    commit();
    retain();
}

} // namespace cohort
