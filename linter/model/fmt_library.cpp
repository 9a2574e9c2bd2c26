// Distributions ship fmt only as a shared library, and header-only mode compiles it again in every file.
// fmt 9 checks its own format strings in a way that Clang 22 rejects, so that check is off in this file.
#include <fmt/core.h>
#if FMT_VERSION < 100000
#undef FMT_CONSTEVAL
#endif
#include <fmt/format-inl.h>

template fmt::detail::thousands_sep_result<char> fmt::detail::thousands_sep_impl<char>(locale_ref);
template char fmt::detail::decimal_point_impl<char>(locale_ref);
