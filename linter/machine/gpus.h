#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace culift {

struct Gpu {
  std::string name;
  int architecture = 0; ///< 90 for sm_90; 0 if the driver is too old to say.
};

struct GpuDriver {
  std::string version; ///< "580.65.06"; empty if no driver answers.
  std::vector<Gpu> gpus;
  /// Whether nvidia-smi exists. If it does and no GPU is listed, the driver is at fault.
  bool isInstalled = false;
  std::string problem; ///< Why there are no GPUs, as one line.
};

/// Asks nvidia-smi. A child process can be given a time limit; a faulty driver loaded into culift could hang it.
GpuDriver queryGpus();

/// Compares dotted numbers such as driver and compiler versions, over as many parts as `limit` has:
/// negative if `version` is older, zero if it is within `limit`, positive if it is newer.
int compareDotted(std::string_view version, std::string_view limit);

} // namespace culift
