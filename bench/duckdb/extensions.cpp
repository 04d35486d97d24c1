// The Go bindings link DuckDB's tpch and tpcds extensions, yet neither load them nor ship the C++ headers that could.
// These declarations stand in for the headers, and hold for DuckDB 1.5 only: check them when go.mod changes.

#include <memory>
#include <string>

namespace duckdb {

class DatabaseInstance;

struct DuckDB {
  std::shared_ptr<DatabaseInstance> instance;
};

// A duckdb_database handle is the address of one of these.
struct DatabaseWrapper {
  std::shared_ptr<DuckDB> database;
};

class ExtensionLoader {
 public:
  ExtensionLoader(DatabaseInstance &instance, const std::string &name);

 private:
  alignas(16) char fields[1024];  // room for whatever the real constructor writes
};

// The extensions keep no state, so empty objects serve.
struct TpchExtension {
  void Load(ExtensionLoader &loader);
};
struct TpcdsExtension {
  void Load(ExtensionLoader &loader);
};

}  // namespace duckdb

template <class Extension>
static void load(duckdb::DatabaseInstance &instance, const std::string &name) {
  duckdb::ExtensionLoader loader(instance, name);
  Extension().Load(loader);
}

extern "C" void load_generators(void *handle) {
  auto &instance = *static_cast<duckdb::DatabaseWrapper *>(handle)->database->instance;
  load<duckdb::TpchExtension>(instance, "tpch");
  load<duckdb::TpcdsExtension>(instance, "tpcds");
}
