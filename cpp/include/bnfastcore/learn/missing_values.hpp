// What the option `missing` does to a table.
#pragma once

#include <string>

#include "bnfastcore/data/missing_values.hpp"
#include "bnfastcore/learn/options.hpp"

namespace bnfastcore::detail {

/// The table as `options.missing` leaves it. Under em, it keeps its missing values.
inline Dataset with_missing_rule(const Dataset& data, const Options& options) {
  const std::string& rule = options.missing;
  if (rule != "em" && rule != "state" && rule != "drop" && rule != "error") {
    fail("missing must be em, state, drop or error, not '", rule, "'");
  }
  if (rule == "error") require_complete(data, "set missing to em, state or drop");
  if (rule == "em" || !data.has_missing()) return data;
  return rule == "state" ? missing_as_state(data) : complete_rows(data);
}

/// The same, for what cannot use EM.
inline Dataset complete_table(const Dataset& data, const Options& options) {
  if (options.missing == "em" || options.missing == "error") {
    require_complete(data, "a score needs a complete table, so set missing to state or drop");
  }
  return with_missing_rule(data, options);
}

}  // namespace bnfastcore::detail
