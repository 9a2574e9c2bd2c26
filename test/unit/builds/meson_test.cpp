#include "builds/meson/read_meson.h"
#include "test/unit/builds/read_project.h"

namespace culift {
namespace {

TEST(Meson, GathersFlagsFromTheProjectDependenciesAndTarget) {
  const ReadProject project(
      readMeson, {{"meson.build", R"(project('p', 'cuda', default_options: ['cuda_std=c++14'])
flags = []
foreach gpu : ['60', '80']
  flags += '-gencode=arch=compute_@0@,code=sm_@0@'.format(gpu)
endforeach
add_project_arguments('-DALL', language: 'cuda')
tools = declare_dependency(compile_args: '-DTOOLS', dependencies: dependency('cuda', modules: ['nvToolsExt']))
subdir('src'))"},
                  {"src/meson.build", "executable('app', files('k.cu'), cuda_args: flags, dependencies: [tools])"}});
  EXPECT_EQ(project.lines(), "nvcc -std=c++14 -Isrc -DALL -DTOOLS -gencode=arch=compute_60,code=sm_60 "
                             "-gencode=arch=compute_80,code=sm_80 -c src/k.cu -o build/src/app.p/0.o\n"
                             "nvcc -o build/src/app build/src/app.p/0.o -lnvToolsExt -lcudart_static\n");
  EXPECT_EQ(project.placeOf("60"), "meson.build:60");
}

TEST(Meson, AnswersVersionTestsAndExploresOptions) {
  const Tree tree = {{"meson_options.txt",
                      "option('kepler', type: 'boolean', value: false)\noption('gpu', type: 'string', value: '70')"},
                     {"meson.build", R"(project('p', 'cuda')
gpu = get_option('gpu')
flags = [f'-arch=sm_@gpu@']
if meson.get_compiler('cuda').version().version_compare('<13.0')
  flags += ['-arch=sm_52']
elif get_option('kepler')
  flags += host_machine.system() == 'linux' ? '-arch=sm_35' : '-arch=sm_30'
endif
static_library('k', sources: 'k.cu', cuda_args: flags))"}};
  const ReadProject project(readMeson, tree);
  EXPECT_EQ(project.architectures(), "70 (35 if kepler=true)");
  EXPECT_EQ(project.placeOf("70"), "meson_options.txt:70");
  EXPECT_EQ(ReadProject(readMeson, tree, {12, 9}).architectures(), "70 52");
}

TEST(Meson, LinksLibrariesAndCompilesTheSourcesOfDependencies) {
  const ReadProject project(readMeson, {{"meson.build", R"(project('p', 'cuda', 'cpp')
kernels = static_library('kernels', 'sum.cu')
both = declare_dependency(link_with: kernels, sources: 'extra.cpp')
executable('app', 'main.cpp', dependencies: both))"}});
  EXPECT_TRUE(holds(project.lines(), "ar rcs build/libkernels.a build/kernels.p/0.o"));
  EXPECT_TRUE(holds(project.lines(), "-c extra.cpp"));
  EXPECT_TRUE(holds(project.lines(), "nvcc -o build/app build/app.p/0.o build/app.p/1.o build/libkernels.a\n"));
}

TEST(Meson, AnswersProbesOfTheToolkit) {
  const ReadProject project(readMeson, {{"meson.build", R"(project('p', 'cuda')
nvcc = meson.get_compiler('cuda')
flags = nvcc.get_supported_arguments(['-arch=sm_52', '-arch=sm_80'])
if nvcc.has_argument('-arch=sm_61') or dependency('cuda', version: '<12', required: false).found()
  flags += '-arch=sm_61'
endif
executable('app', 'main.cu', cuda_args: flags))"}});
  EXPECT_EQ(project.architectures(), "80");
}

TEST(Meson, ReadsCustomTargetsAndGenerators) {
  const ReadProject project(readMeson, {{"meson.build", R"(project('p', 'cpp')
nvcc = find_program(['nvcc', '/opt/cuda/bin/nvcc'])
custom_target('a', input: 'a.cu', output: 'a.o', command: [[nvcc, '-arch=sm_50'], '-c', '@INPUT@', '-o', '@OUTPUT@'])
generator(nvcc, output: '@BASENAME@.o', arguments: ['-arch=sm_61', '-c', '@INPUT@']).process('b.cu'))"}});
  EXPECT_EQ(project.lines(), "nvcc -arch=sm_50 -c a.cu -o ?\nnvcc -arch=sm_61 -c b.cu\n");
}

} // namespace
} // namespace culift
