// The files that Python saved, as a C++ program reads them.
#include "bnfastcore/model/saved_network.hpp"

#include <filesystem>
#include <fstream>
#include <iterator>
#include <string>
#include <vector>

#include "check.hpp"

namespace saved_network_test {
namespace {

using namespace bnfastcore;
using testing::refuses;

std::string fixture(const char* name) {
  return (std::filesystem::path(__FILE__).parent_path() / "../../fixtures" / name).string();
}

TEST(every_version_of_the_json_format_opens) {
  const SavedNetwork first = load(fixture("version1.json"));
  CHECK(first.names[1] == "7" && first.model.parents()[1] == std::vector<int>{7});
  CHECK(first.labels[2] == std::vector<std::string>{"small", "medium", "large"});
  CHECK(first.model.table(1)[0] == 0.9130434782608695 && first.elimination_order[0] == 6);
  for (const char* const name : {"version2-mixed.json", "version3.json"}) {
    const Model model = load(fixture(name)).model;
    CHECK(model.gaussian(2).coefficients == std::vector<double>{2, 4});
    CHECK(model.scale(1)->whole && model.scale(1)->highest == 40);
    CHECK(model.scale(1)->cuts() == std::vector<double>{10.5});
    CHECK(model.table(3) == std::vector<double>{0.9, 0.1, 0.3, 0.7});
  }
}

TEST(json_strings_are_unescaped_and_hide_their_brackets) {
  const auto items =
      detail::Json(R"( ["a\"],\n\\", "\u00e9\u20ac\ud83d\ude00", [-1e-3, 2]] )").items();
  CHECK(items.size() == 3 && items[0].text() == "a\"],\n\\");
  CHECK(items[1].text() == "\xc3\xa9\xe2\x82\xac\xf0\x9f\x98\x80");
  CHECK(items[2].numbers() == std::vector<double>{-0.001, 2});
  CHECK(refuses("a number", [] { detail::Json("[1, 2x]").numbers(); }));
  CHECK(refuses("hexadecimal", [] { detail::Json(R"("\u12")").text(); }));
}

TEST(a_damaged_json_file_opens_or_is_refused) {
  std::ifstream file(fixture("version3.json"));
  const std::string text(std::istreambuf_iterator<char>(file), {});
  Random random(1);
  int refused = 0;
  for (int trial = 0; trial < 400; ++trial) {
    std::string damaged = text;
    damaged[random.below(text.size())] = random.pick(std::string("[]{}\",:\\u-09"));
    refused += refuses("", [&] { from_json(damaged); }) ? 1 : 0;
    CHECK(refuses("", [&] { from_json(text.substr(0, random.below(text.size() - 2))); }));
  }
  CHECK(refused > 100);
  CHECK(refuses("versions up to", [] { from_json(R"({"format": "bnfastcore", "version": 4})"); }));
  CHECK(refuses("cannot read", [] { load(fixture("absent.json")); }));
}

}  // namespace
}  // namespace saved_network_test
