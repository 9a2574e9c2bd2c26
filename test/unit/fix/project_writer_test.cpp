#include "fix/project_writer.h"

#include "fix/journal.h"
#include "scratch_project.h"

#include <csignal>
#include <future>
#include <sys/ptrace.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <gtest/gtest.h>

namespace culift {
namespace {

namespace fs = std::filesystem;

const Tree kOld{{"a", "old a"}, {"sub/b", "old b"}};
const Tree kNew{{"a", "new a"}, {"made/c", "new c"}, {"sub/b", "new b"}};

std::vector<FileChange> changesIn(const ScratchProject &project) {
  return {{project / "a", "old a", "new a"},
          {project / "made/c", std::nullopt, "new c"},
          {project / "sub/b", "old b", "new b"}};
}

/// What the writer told the user, errors included.
std::string write(const ScratchProject &project, const std::vector<FileChange> &changes) {
  std::string said;
  const ProjectWriter writer(project.root(), [&](const std::string &message) { said += message; });
  llvm::Error error = writer.recover();
  const std::string message = llvm::toString(error ? std::move(error) : writer.write(changes));
  return said + message;
}

std::string recover(const ScratchProject &project) { return write(project, {}); }

/// Runs `job` in a child and kills it on the way into or out of a system call. False if it ended before that stop.
bool killAtStop(int stops, const std::function<void()> &job) {
  const pid_t child = fork();
  if (child == 0) {
    if (ptrace(PTRACE_TRACEME, 0, nullptr, nullptr) == 0 && raise(SIGSTOP) == 0)
      job();
    _exit(0);
  }
  int status = 0;
  while (waitpid(child, &status, 0) == child && WIFSTOPPED(status))
    if (stops-- > 0)
      ptrace(PTRACE_SYSCALL, child, nullptr, nullptr);
    else
      kill(child, SIGKILL);
  return WIFSIGNALED(status);
}

bool canTrace() {
  return killAtStop(0, [] {});
}

/// Leaves "a" written and "sub/b" not.
void interruptBetweenFiles(const ScratchProject &project) {
  for (int stops = 0; project.tree().at("a") != "new a"; ++stops) {
    recover(project);
    ASSERT_TRUE(killAtStop(stops, [&] { write(project, changesIn(project)); }));
  }
  ASSERT_EQ(project.tree().at("sub/b"), "old b");
}

TEST(ProjectWriter, WritesEveryFileAndKeepsItsMode) {
  const ScratchProject project(kOld);
  const auto mode = static_cast<fs::perms>(0750);
  fs::permissions((project / "a").str(), mode);
  EXPECT_EQ(write(project, changesIn(project)), "");
  EXPECT_EQ(project.tree(), kNew);
  EXPECT_EQ(fs::status((project / "a").str()).permissions(), mode);
}

TEST(ProjectWriter, WarnsOfAHardLink) {
  const ScratchProject project(kOld);
  fs::create_hard_link((project / "a").str(), (project / "twin").str());
  EXPECT_TRUE(write(project, changesIn(project)).ends_with("a has other hard links, which keep the old text"));
  EXPECT_EQ(project.tree().at("twin"), "old a");
}

TEST(ProjectWriter, WritesNothingIfAFileChangedOrAppeared) {
  for (const std::string name : {"sub/b", "made/c"}) {
    const ScratchProject project(kOld);
    project.write(name, "edited");
    const Tree before = project.tree();
    EXPECT_TRUE(write(project, changesIn(project)).ends_with(name + " changed after it was read; no file was changed"));
    EXPECT_EQ(project.tree(), before);
  }
}

TEST(ProjectWriter, DoesNotBringBackAFileThatVanished) {
  const ScratchProject project(kOld);
  fs::remove((project / "sub/b").str());
  EXPECT_TRUE(write(project, changesIn(project)).ends_with("sub/b changed after it was read; no file was changed"));
  EXPECT_EQ(project.tree(), (Tree{{"a", "old a"}}));
}

TEST(ProjectWriter, WritesNothingIfAFileIsReadOnly) {
  const ScratchProject project(kOld);
  fs::permissions((project / "sub/b").str(), fs::perms::owner_read);
  EXPECT_TRUE(write(project, changesIn(project)).ends_with("sub/b is read-only; no file was changed"));
  EXPECT_EQ(project.tree(), kOld);
}

TEST(ProjectWriter, WritesNothingIfThereIsNoRoom) {
  const ScratchProject project(kOld);
  rlimit before{};
  getrlimit(RLIMIT_FSIZE, &before);
  const rlimit tight{20, before.rlim_max};
  const auto handler = signal(SIGXFSZ, SIG_IGN);
  setrlimit(RLIMIT_FSIZE, &tight);
  const std::string said = write(project, changesIn(project));
  setrlimit(RLIMIT_FSIZE, &before);
  signal(SIGXFSZ, handler);
  EXPECT_TRUE(said.starts_with("cannot write") && said.ends_with("no file was changed")) << said;
  EXPECT_EQ(project.tree(), kOld);
}

TEST(ProjectWriter, AKillAtAnySystemCallLeavesNothingHalfWrittenAfterTheNextRun) {
  if (!canTrace())
    GTEST_SKIP() << "ptrace is not allowed here";
  int halfWritten = 0;
  for (int stops = 0;; stops += 2) {
    const ScratchProject project(kOld);
    if (!killAtStop(stops, [&] { write(project, changesIn(project)); }))
      break;
    const Tree killed = project.tree();
    for (const auto &[name, text] : kOld)
      ASSERT_TRUE(killed.at(name) == text || killed.at(name) == kNew.at(name)) << stops;
    const bool hadBegun = killed.at("a") == "new a";
    if (hadBegun && killed.at("sub/b") == "old b") {
      ++halfWritten;
      ASSERT_NE(llvm::toString(checkNoWritePending(project.root())), "");
      killAtStop(halfWritten * 9, [&] { recover(project); });
    }
    recover(project);
    const Tree recovered = project.tree();
    ASSERT_TRUE(recovered == kOld || (hadBegun && recovered == kNew)) << stops;
  }
  EXPECT_GT(halfWritten, 0);
}

TEST(ProjectWriter, RecoveryRespectsWhatTheUserDidMeanwhile) {
  if (!canTrace())
    GTEST_SKIP() << "ptrace is not allowed here";
  const std::vector<std::pair<Tree::value_type, Tree>> cases{
      {{"sub/b", "edited"}, {{"a", "old a"}, {"sub/b", "edited"}}},
      {{"a", "new a, edited"}, {{"a", "new a, edited"}, {"made/c", "new c"}, {"sub/b", "new b"}}},
      {{"a", "old a"}, kOld}};
  for (const auto &[edit, expected] : cases) {
    const ScratchProject project(kOld);
    interruptBetweenFiles(project);
    project.write(edit.first, edit.second);
    recover(project);
    EXPECT_EQ(project.tree(), expected);
  }
}

TEST(ProjectWriter, KeepsAJournalThatItCannotFollow) {
  const ScratchProject outside;
  const std::vector<FileChange> escaping{{outside / "x", std::nullopt, "text"}};
  const std::vector<std::pair<std::string, std::string>> cases{
      {"culift-journal 2\n", "version 2"},
      {"culift-journal 1\n1\na\n99\nold", "damaged"},
      {"", "not a journal"},
      {encodeJournal(outside / "sibling", escaping), "outside"}};
  for (const auto &[journal, reason] : cases) {
    const ScratchProject project(Tree{{".culift-journal", journal}});
    EXPECT_NE(recover(project).find(reason), std::string::npos) << reason;
    EXPECT_EQ(project.tree(), (Tree{{".culift-journal", journal}}));
  }
}

TEST(ProjectWriter, ASecondWriterWaitsForTheFirst) {
  const ScratchProject project(kOld);
  std::promise<void> waiting;
  std::future<Tree> seenBySecond;
  {
    const ProjectWriter first(project.root(), [](const std::string &) {});
    seenBySecond = std::async(std::launch::async, [&] {
      const ProjectWriter second(project.root(), [&](const std::string &) { waiting.set_value(); });
      return project.tree();
    });
    EXPECT_EQ(waiting.get_future().wait_for(std::chrono::minutes(1)), std::future_status::ready);
    EXPECT_EQ(llvm::toString(first.write(changesIn(project))), "");
  }
  EXPECT_EQ(seenBySecond.get(), kNew);
}

} // namespace
} // namespace culift
