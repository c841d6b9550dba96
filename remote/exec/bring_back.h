#pragma once

#include <filesystem>

#include "remote/exec/luggage.h"
#include "remote/exec/packets.h"
#include "remote/exec/reins.h"

namespace gantry::remote {

/// Takes the files that a moved program has changed, and puts each in place or else below `aside`.
/// A full disk is waited for, while the node keeps its files in `there`. Throws as
/// `Packets::receive` does, and `Error` for a file that can be written in neither place.
void bring_back(Packets& packets, const Luggage& luggage, const std::filesystem::path& aside,
                const std::filesystem::path& there, const Errand& errand);

}  // namespace gantry::remote
