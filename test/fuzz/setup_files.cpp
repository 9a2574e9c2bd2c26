#include "build_fuzzing.h"
#include "builds/conda/read_conda.h"
#include "builds/docker/read_docker.h"
#include "builds/packages/read_packages.h"
#include "builds/workflows/read_workflows.h"

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer fixes the name.
extern "C" int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  using namespace culift;
  const auto feed = [&](auto read, std::string_view name) {
    const FuzzedProject project(name, data, size, "# cuda\n");
    project.requireTrueOrigins(read(project.context()));
  };
  feed(readDocker, "Dockerfile");
  feed(readWorkflows, ".github/workflows/build.yml");
  feed(readWorkflows, ".gitlab-ci.yml");
  feed(readWorkflows, ".circleci/config.yml");
  feed(readConda, "meta.yaml");
  feed(readPackages, "pyproject.toml");
  feed(readPackages, "requirements.txt");
  return 0;
}
