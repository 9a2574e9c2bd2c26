#include "rules/legacy_launch/launch_sequences.h"

#include <algorithm>
#include <map>

#include <llvm/ADT/STLExtras.h>

namespace culift {

std::vector<LaunchSequence> launchSequences(const Unit &unit) {
  std::map<int, std::vector<const Reference *>> byFunction;
  for (const Reference &reference : unit.references)
    if (reference.kind == Reference::Kind::Name && !reference.isUncertain &&
        llvm::is_contained({"cudaConfigureCall", "cudaSetupArgument", "cudaLaunch"}, reference.name))
      byFunction[reference.function].push_back(&reference);

  std::vector<LaunchSequence> sequences;
  std::map<Path, LaunchSequence> strays;
  std::vector<const Reference *> open;
  const auto abandon = [&] {
    for (const Reference *call : std::exchange(open, {}))
      strays[call->span.file].calls.push_back(call);
  };
  for (auto &[function, calls] : byFunction) {
    std::ranges::stable_sort(calls, {}, [](const Reference *call) { return std::pair(call->site, call->span); });
    for (const Reference *call : calls) {
      if (call->name == "cudaConfigureCall")
        abandon();
      open.push_back(call);
      if (call->name != "cudaLaunch")
        continue;
      if (function >= 0 && open.front()->name == "cudaConfigureCall")
        sequences.push_back({&unit.functions[function], std::exchange(open, {})});
      abandon();
    }
    abandon();
  }
  llvm::append_range(sequences, llvm::make_second_range(strays));
  return sequences;
}

} // namespace culift
