#include "base/error.hpp"

#include <cerrno>
#include <system_error>

namespace davit {

std::unexpected<Error> fail_while(std::string_view doing, const Error& cause) {
  return fail(cause.fault, "{}: {}", doing, cause.message);
}

std::unexpected<Error> fail_errno(std::string_view doing) {
  const int code = errno;
  return fail(code == ENOENT ? Fault::not_found : Fault::unavailable, "{}: {}", doing,
              std::generic_category().message(code));
}

}  // namespace davit
