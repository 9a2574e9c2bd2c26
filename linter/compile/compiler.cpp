#include "compile/compiler.h"

#include "machine/process.h"
#include "model/build_facts.h"
#include "model/error.h"
#include "model/file_kinds.h"
#include "model/settings.h"
#include "program/unit_headers.h"
#include "text/disk_cache.h"

#include <filesystem>
#include <fstream>
#include <mutex>

#include <llvm/ADT/ScopeExit.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/ThreadPool.h>

namespace culift {
namespace {

namespace fs = std::filesystem;

constexpr std::chrono::minutes kTimeLimit(10);

std::string replaced(llvm::StringRef text, llvm::StringRef from, llvm::StringRef to) {
  return llvm::join(llvm::split(text, from), to);
}

/// The project as `files` shows it: real folders of links, with the files that differ from the disk written out.
class ScratchView {
public:
  ScratchView(const Project &project, const Files &files, Path scratch) : root_(project.settings.root), view_(root_) {
    std::map<Path, std::string_view> written(files.overlaid().begin(), files.overlaid().end());
    for (const auto &[file, generated] : project.build.generated.files)
      if (project.files.isGenerated(file))
        written.emplace(file, generated.text);
    for (const Path file : project.inventory->files)
      if (isSourceFile(file) && files.encodingOf(file) >= Encoding::Utf16Little)
        written.emplace(file, files.text(file));
    std::erase_if(written,
                  [&](const auto &entry) { return !entry.first.isWithin(root_) || !isSourceFile(entry.first); });
    if (written.empty())
      return;
    view_ = scratch / "view";
    std::error_code ignored;
    for (const auto &[file, text] : written) {
      fs::create_directories(inside(file).parent().str(), ignored);
      std::ofstream(inside(file).str(), std::ios::binary) << text;
    }
    std::set<Path> linked(project.inventory->files.begin(), project.inventory->files.end());
    for (const Unit &unit : project.sources.units)
      for (const Path file : filesOf(unit))
        linked.insert(file);
    for (const Path file : linked)
      if (file.isWithin(root_) && !written.contains(file)) {
        fs::create_directories(inside(file).parent().str(), ignored);
        fs::create_symlink(file.str(), inside(file).str(), ignored);
      }
  }

  Path inside(Path path) const { return path.isWithin(root_) ? view_ / path.relativeTo(root_) : path; }
  std::string outward(std::string_view text) const { return replaced(text, view_.str(), root_.str()); }

private:
  Path root_, view_;
};

std::vector<std::string> argumentsOf(const CompileJob &job, llvm::function_ref<Path(Path)> place) {
  std::vector<std::string> words = job.options;
  for (const Path folder : job.includeFolders)
    words.push_back("-I" + place(folder).str());
  for (const Path folder : job.systemFolders)
    words.push_back("-isystem=" + folder.str());
  for (const Path file : job.forcedIncludes)
    words.push_back("--pre-include=" + place(file).str());
  words.push_back(place(job.unit->file).str());
  return words;
}

/// An entry is the state of each file that the compiler read, an empty line, its status and its output.
class ResultCache {
public:
  ResultCache(const Project &project, const Files &files)
      : cache_(project.settings.cacheDirectory, "compiles"), files_(files), root_(project.settings.root) {}

  std::string keyOf(const CompileJob &job, const Toolkit &toolkit) {
    std::string inputs = toolkit.nvcc.str() + stateOf(toolkit.nvcc) + stateOf(findProgram("gcc")) + job.macros +
                         llvm::join(argumentsOf(job, [](Path path) { return path; }), "\n");
    for (const Path file : filesOf(*job.unit))
      inputs += file.str() + stateOf(file);
    return cache_.keyOf(inputs);
  }

  std::optional<CompileResult> load(const std::string &key) {
    const std::optional<std::string> entry = cache_.load(key);
    if (!entry)
      return std::nullopt;
    const auto [read, answer] = llvm::StringRef(*entry).split("\n\n");
    for (const llvm::StringRef line : llvm::split(read, '\n'))
      if (const auto [state, file] = line.split(' '); !file.empty() && stateOf(Path(file)) != state)
        return std::nullopt;
    return CompileResult{answer.starts_with("0"), answer.drop_front().str()};
  }

  void store(const std::string &key, llvm::StringRef dependencies, const CompileResult &result) {
    std::string entry;
    for (llvm::StringRef line : llvm::split(dependencies, '\n'))
      if (line = line.trim(" \\"); line.starts_with("/") && !line.contains(" : "))
        if (const Path file(replaced(line, "\\ ", " ")); files_.isFile(file))
          entry += fmt::format("\n{} {}", stateOf(file), file.str());
    cache_.store(key, fmt::format("{}\n\n{:d}{}", entry, !result.succeeded, result.output));
  }

private:
  const std::string &stateOf(Path file) {
    const auto [state, isNew] = states_.try_emplace(file);
    if (isNew)
      state->second = file.isWithin(root_) ? digestOf(files_.text(file))
                                           : std::to_string(file.empty() ? 0 : files_.modified(file).value_or(0));
    return state->second;
  }

  DiskCache cache_;
  const Files &files_;
  Path root_;
  std::unordered_map<Path, std::string> states_;
};

} // namespace

llvm::Expected<std::vector<CompileResult>> compileAll(std::span<const CompileJob> jobs, const Toolkit &toolkit,
                                                      const Project &project, const Files &files,
                                                      const CompileProgress &progress) {
  ResultCache cache(project, files);
  std::vector<CompileResult> results(jobs.size());
  std::map<size_t, std::string> missed;
  for (const auto &[index, job] : llvm::enumerate(jobs)) {
    const std::string key = cache.keyOf(job, toolkit);
    if (!job.whyNotCompiled.empty())
      results[index].whyNotCompiled = job.whyNotCompiled;
    else if (std::optional<CompileResult> known = cache.load(key))
      results[index] = std::move(*known);
    else
      missed[index] = key;
  }
  if (missed.empty())
    return results;

  llvm::SmallString<128> name;
  if (const std::error_code error = llvm::sys::fs::createUniqueDirectory("culift-compile", name))
    return failure("cannot make a temporary folder: {}", error.message());
  const Path scratch(name.str());
  const llvm::scope_exit cleanUp([&] { std::ignore = llvm::sys::fs::remove_directories(scratch.str()); });
  const ScratchView view(project, files, scratch);
  llvm::DefaultThreadPool pool(llvm::hardware_concurrency(project.settings.jobs));
  std::mutex mutex; // Paths and files are for one thread at a time.
  std::string whyStopped;
  size_t done = 0;
  for (const auto &[index, key] : missed)
    pool.async([&, index = index, key = key] {
      std::unique_lock lock(mutex);
      const std::string stem = (scratch / std::to_string(index)).str();
      std::ofstream(stem + ".h") << jobs[index].macros;
      Invocation invocation{
          {toolkit.nvcc.str(), "-c", "-o", stem + ".o", "-MD", "-MF", stem + ".d", "--pre-include=" + stem + ".h"},
          scratch,
          {{"NVCC_APPEND_FLAGS", ""}, {"NVCC_PREPEND_FLAGS", ""}, {"LC_ALL", "C"}, {"TMPDIR", scratch.str()}},
          kTimeLimit};
      llvm::append_range(invocation.words, argumentsOf(jobs[index], [&](Path path) { return view.inside(path); }));
      if (!whyStopped.empty())
        return;
      lock.unlock();
      llvm::Expected<ProcessResult> answer = runProcess(invocation);
      lock.lock();
      progress(++done, missed.size());
      if (!answer) {
        whyStopped = llvm::toString(answer.takeError());
        return;
      }
      CompileResult &result = results[index] = {answer->succeeded(), view.outward(answer->output)};
      const std::string dependencies = replaced(view.outward(Files().text(Path(stem + ".d"))), stem + ".h", "");
      std::ignore = llvm::sys::fs::remove(stem + ".o");
      if (answer->timedOut)
        result.whyNotCompiled = fmt::format("nvcc took over {} minutes", kTimeLimit.count());
      else if (!llvm::StringRef(result.output).contains("No such file") &&
               (result.succeeded || llvm::StringRef(result.output).contains("error")))
        cache.store(key, dependencies, result);
    });
  pool.wait();
  if (!whyStopped.empty())
    return failure("{}", whyStopped);
  return results;
}

} // namespace culift
