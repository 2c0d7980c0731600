#include "libs/common/store/statements.h"

#include <fmt/format.h>
#include <gtest/gtest.h>
#include <libpq-fe.h>

#include <array>
#include <memory>
#include <string>

#include "libs/common/platform/db/statement.h"
#include "tests/support/database.h"

namespace postern {
namespace {

using Result = std::unique_ptr<PGresult, decltype(&PQclear)>;

// Asks PostgreSQL about statements, on a schema that has every migration.
class Statements : public testing::Test {
 protected:
  Statements() {
    Own(PQexec(connection_.get(),
               ("SET search_path = " + MigratedDatabase()->schema()).c_str()));
  }

  // How the statement differs from what its file says of it. Empty if it does
  // not.
  std::string Mismatch(const db::Statement& statement) {
    const Result prepared =
        Own(PQprepare(connection_.get(), "", statement.sql, 0, nullptr));
    if (PQresultStatus(prepared.get()) != PGRES_COMMAND_OK)
      return PQresultErrorMessage(prepared.get());

    const Result described = Own(PQdescribePrepared(connection_.get(), ""));
    std::string actual;
    for (int i = 0; i < PQnfields(described.get()); ++i) {
      const std::string type = TypeName(PQftype(described.get(), i));
      if (type != "void")
        actual += fmt::format("{} {}, ", PQfname(described.get(), i), type);
    }
    std::string declared;
    for (const db::Column& column : statement.columns)
      declared += fmt::format("{} {}, ", column.name, column.type);
    return actual == declared
               ? ""
               : "it returns " + actual + "and declares " + declared;
  }

 private:
  static Result Own(PGresult* result) { return {result, PQclear}; }

  std::string TypeName(Oid type) {
    const std::string name =
        PQgetvalue(Own(PQexec(connection_.get(),
                              fmt::format("SELECT {}::regtype", type).c_str()))
                       .get(),
                   0, 0);
    return name == "timestamp with time zone" ? "timestamptz" : name;
  }

  const std::unique_ptr<PGconn, decltype(&PQfinish)> connection_{
      PQconnectdb(TestSettings().database_url.c_str()), PQfinish};
};

TEST_F(Statements, EveryOneFitsTheSchemaAndReturnsWhatItDeclares) {
  EXPECT_GT(kStatements.size(), 100);
  for (const db::Statement* statement : kStatements)
    EXPECT_EQ(Mismatch(*statement), "") << statement->name;
}

TEST_F(Statements, AWrongOneIsNoticed) {
  constexpr std::array<db::Column, 2> kColumns{
      {{"owed", "bigint"}, {"ready", "bigint"}}};
  EXPECT_EQ(Mismatch({"right", "SELECT owed, ready FROM lanes", kColumns}), "");
  for (const char* sql :
       {"SELECT ready, owed FROM lanes", "SELECT owed, ready::text FROM lanes",
        "SELECT owed FROM lanes", "SELECT owed, ready FROM nowhere"})
    EXPECT_NE(Mismatch({"wrong", sql, kColumns}), "") << sql;
}

}  // namespace
}  // namespace postern
