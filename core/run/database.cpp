#include "core/run/database.h"

#include <sqlite3.h>

#include <cerrno>
#include <cstring>
#include "core/base/error.h"

namespace gantry {
namespace {

constexpr int kLongestWaitMilliseconds = 60'000;

Value read_value(sqlite3_stmt* statement, int column) {
  const int type = sqlite3_column_type(statement, column);
  if (type == SQLITE_NULL) return {};
  if (type == SQLITE_INTEGER) return std::int64_t{sqlite3_column_int64(statement, column)};
  const auto* text = reinterpret_cast<const char*>(sqlite3_column_text(statement, column));
  return std::string(text, sqlite3_column_bytes(statement, column));
}

int bind_value(sqlite3_stmt* statement, int index, const Value& value) {
  if (value.is_text) {
    return sqlite3_bind_text(statement, index, value.text.data(), value.text.size(), SQLITE_STATIC);
  }
  return value.number ? sqlite3_bind_int64(statement, index, *value.number)
                      : sqlite3_bind_null(statement, index);
}

}  // namespace

Database::Database(const std::filesystem::path& path)
    : path_(path), handle_(nullptr, sqlite3_close) {
  sqlite3* handle = nullptr;
  const int code = sqlite3_open_v2(path.c_str(), &handle, SQLITE_OPEN_READWRITE, nullptr);
  handle_.reset(handle);
  check(code);
  sqlite3_busy_timeout(handle, kLongestWaitMilliseconds);
}

void Database::check(int code) const {
  if (code == SQLITE_OK || code == SQLITE_DONE) return;
  // For any other code, the system's error is that of some earlier call.
  const bool is_of_system = code == SQLITE_IOERR || code == SQLITE_CANTOPEN;
  const int error = code == SQLITE_FULL ? ENOSPC
                    : is_of_system      ? sqlite3_system_errno(handle_.get())
                                        : 0;
  throw Error(
      "The database `{}` cannot be used: {}.", path_.string(),
      error == ENOSPC || error == EDQUOT ? std::strerror(error) : sqlite3_errmsg(handle_.get()));
}

std::vector<Row> Database::query(const std::string& sql, const std::vector<Value>& parameters) {
  auto& compiled = statements_.try_emplace(sql, nullptr, sqlite3_finalize).first->second;
  sqlite3_stmt* statement = compiled.get();
  if (!statement) {
    check(sqlite3_prepare_v2(handle_.get(), sql.c_str(), -1, &statement, nullptr));
    compiled.reset(statement);
  }
  for (std::size_t i = 0; i < parameters.size(); ++i) {
    check(bind_value(statement, i + 1, parameters[i]));
  }
  std::vector<Row> rows;
  while (sqlite3_step(statement) == SQLITE_ROW) {
    std::vector<Value> values(sqlite3_column_count(statement));
    for (std::size_t i = 0; i < values.size(); ++i) values[i] = read_value(statement, i);
    rows.emplace_back(std::move(values));
  }
  const int code = sqlite3_reset(statement);
  // A statement keeps its bindings, and these point into `parameters`.
  sqlite3_clear_bindings(statement);
  check(code);
  return rows;
}

void Database::run_script(const std::string& sql) {
  check(sqlite3_exec(handle_.get(), sql.c_str(), nullptr, nullptr, nullptr));
}

void Database::keep_journal() {
  check(sqlite3_db_config(handle_.get(), SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, nullptr));
}

void Database::transaction(const std::function<void()>& work) {
  if (sqlite3_get_autocommit(handle_.get()) == 0) return work();
  query("BEGIN IMMEDIATE");
  try {
    work();
    query("COMMIT");
  } catch (...) {
    sqlite3_exec(handle_.get(), "ROLLBACK", nullptr, nullptr, nullptr);
    throw;
  }
}

}  // namespace gantry
