#include "builds/msbuild/read_visual_studio.h"
#include "test/unit/builds/read_project.h"

namespace culift {
namespace {

ReadProject read(const std::string &body, Tree others = {}) {
  others["p.vcxproj"] = "\xEF\xBB\xBF<?xml version=\"1.0\"?>\r\n<Project>" + body + R"(
<ItemGroup><ProjectConfiguration Include="Debug|x64"/><ProjectConfiguration Include="Release|x64"/></ItemGroup></Project>)";
  return {readVisualStudio, others};
}

TEST(VisualStudio, ReadsEachConfigurationAndPropertySheet) {
  const ReadProject project =
      read(R"xml(<Import Project="build\gpus.props" Condition="Exists('build\gpus.props')"/>
<!-- <CodeGeneration>compute_20,sm_20</CodeGeneration> -->
<ItemDefinitionGroup><CudaCompile><CodeGeneration>$(Gpus)</CodeGeneration></CudaCompile></ItemDefinitionGroup>
<ItemDefinitionGroup Condition="'$(Configuration)|$(Platform)'=='debug|x64' And !('$(Gpus)' == '')">
  <CudaCompile><CodeGeneration>%(CodeGeneration);compute_35,sm_35</CodeGeneration></CudaCompile>
</ItemDefinitionGroup>
<ItemGroup>
  <CudaCompile Include="src\k.cu"><GenerateRelocatableDeviceCode>true</GenerateRelocatableDeviceCode></CudaCompile>
  <CudaCompile Include="old.cu"><ExcludedFromBuild>true</ExcludedFromBuild></CudaCompile>
</ItemGroup>)xml",
           {{"build/gpus.props", "<Project><PropertyGroup><Gpus>compute_52,sm_52</Gpus></PropertyGroup></Project>"}});
  EXPECT_EQ(project.architectures(), "52 (35 if Configuration=Debug|x64)");
  EXPECT_EQ(project.placeOf("52"), "gpus.props:52");
  EXPECT_TRUE(holds(project.lines(), "-rdc=true -x=cu -c src/k.cu"));
  EXPECT_FALSE(holds(project.lines(), "old.cu"));
}

TEST(VisualStudio, TracesTheToolkitToEachImport) {
  const ReadProject project = read(R"xml(<Import Project="$(VCTargetsPath)\BuildCustomizations\CUDA 11.4.props"/>
<Import Project="$(VCTargetsPath)\BuildCustomizations\CUDA 11.4.targets"/>
<Import Project="$(VCTargetsPath)\CUDA 9.0.props" Condition="Exists('$(VCTargetsPath)\CUDA 9.0.props')"/>)xml");
  ASSERT_EQ(project.lines(), "CUDA/v11.4/bin/nvcc --version\nCUDA/v11.4/bin/nvcc --version\n");
  for (const Command &command : project.reading.commands) {
    EXPECT_EQ(project.text(command.words[0].origin()), "11.4");
    EXPECT_TRUE(command.origin.contains(command.words[0].origin()));
  }
}

TEST(VisualStudio, ExpandsWildcardsAndTakesACustomToolkit) {
  const ReadProject project(readVisualStudio, {{"app.vcxproj", R"(<Project>
<PropertyGroup><CudaToolkitCustomDir>D:\CUDA\v11.2</CudaToolkitCustomDir></PropertyGroup>
<ItemGroup><CudaCompile Include="gpu\*.cu" /></ItemGroup></Project>)"},
                                               {"gpu/sum.cu", ""}});
  EXPECT_TRUE(holds(project.lines(" -c "), "D:/CUDA/v11.2/bin/nvcc -x=cu -c gpu/sum.cu"));
}

TEST(VisualStudio, SaysWhenAFileIsNotXml) {
  EXPECT_TRUE(holds(read("<CudaCompile></Link>").gaps(), "not well formed"));
  EXPECT_TRUE(holds(read("<CudaCompile Include=k.cu>").gaps(), "not well formed"));
}

} // namespace
} // namespace culift
