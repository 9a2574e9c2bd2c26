#pragma once

#include "model/build_facts.h"
#include "model/version.h"

#include <optional>
#include <span>
#include <string>
#include <vector>

namespace culift {

/// One image that nvcc puts into an object: machine code, or PTX that the driver compiles for a later GPU.
struct GpuCode {
  int number = 0;
  std::string suffix;
  bool isPtx = false;
  const CodeRequest *request = nullptr; ///< Null for nvcc's default.
  const ArchitectureName *name = nullptr;

  bool runsOn(int gpu) const;
};

std::vector<GpuCode> codeOf(const CodeRequest &request);
/// All that `toolkit` is asked to build, its default included. Nothing if any of it is unknown, or left to a keyword.
std::optional<std::vector<GpuCode>> codeOf(const Step &step, Version toolkit);
bool anyRunsOn(std::span<const GpuCode> code, int gpu);

/// The virtual architecture of a request, then the names of its code.
std::vector<const ArchitectureName *> namesIn(const CodeRequest &request);
/// Where the number was written: "52", or "5.2".
Span siteOf(const ArchitectureName &name);

/// Whether nvcc compiles device code in this step.
bool compilesDeviceCode(const Step &step);
/// "sm_80 and sm_90".
std::string spellArchitectures(std::span<const int> numbers);

} // namespace culift
