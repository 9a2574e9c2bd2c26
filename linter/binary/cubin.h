#pragma once

#include "binary/bytes.h"
#include "model/binary_facts.h"

namespace culift {

bool startsWithCubin(std::string_view start);

/// Reads the architecture, release and symbols of machine code, in either of the two cubin ABIs.
llvm::Expected<DeviceCode> readCubin(const Bytes &bytes);

} // namespace culift
