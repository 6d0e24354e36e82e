/// The point-to-point protocols as the engine sees them.
#pragma once

#include "engine/engine.hpp"

namespace cohort {

/// Hands a packet that has arrived to its handler.
void deliver_packet(const Header& header, const std::byte* payload);

/// For Engine::start.
Protocol point_to_point_protocol();

} // namespace cohort
