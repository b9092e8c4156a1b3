#include "rightsizing/live/archive.hpp"

#include "base/log.hpp"
#include "rightsizing/advice/saved_history.hpp"

namespace davit::rightsizing {

static_assert(Archive::lines_per_part * longest_history_line < 1'000'000);

Task<Result<Ledger>> Archive::load() {
  parts_.clear();
  places_.clear();
  Ledger ledger;
  CO_TRY(co_await stored_.read([&](const Json& config_map) { take(config_map, ledger); }));
  co_return ledger;
}

void Archive::take(View config_map, Ledger& ledger) {
  const std::string name = kube::key_of(config_map).name;
  const auto number = parse_integer(name.substr(name.rfind('-') + 1));
  if (!number || *number < 0 || !std::in_range<int>(*number)) return;
  Part& part = parts_[static_cast<int>(*number)];
  const View data = config_map["data"];
  part.foreign = data["version"].text() != history_version;
  if (part.foreign) {
    log::warn("{} is passed over: its version is {}, and this Davit reads {}", name,
              quote(data["version"].text()), history_version);
    return;
  }
  part.saved_hash = stable_hash(data["containers"].text());
  for (const std::string& line : split(data["containers"].text(), '\n')) {
    auto saved = read_line(line);
    if (!saved) {
      log::warn("a line of {} is passed over: {}", name, saved.error().message);
    } else if (places_.emplace(Entry(saved->subject, saved->container), *number).second) {
      ++part.lines;
      ledger[saved->subject][saved->container] = std::move(saved->history);
    }
  }
}

void Archive::assign_parts(const Ledger& ledger) {
  std::erase_if(places_, [&](const auto& place) {
    const bool forgotten = !find_history(ledger, place.first.first, place.first.second);
    if (forgotten) --parts_[place.second].lines;
    return forgotten;
  });
  int open = 0;
  for (const auto& [subject, histories] : ledger) {
    for (const auto& [container, history] : histories) {
      Entry entry(subject, container);
      if (places_.contains(entry)) continue;
      while (parts_[open].foreign || parts_[open].lines >= lines_per_part) ++open;
      places_.emplace(std::move(entry), open);
      ++parts_[open].lines;
    }
  }
}

Task<Result<>> Archive::save_next(const Ledger& ledger) {
  assign_parts(ledger);
  for (std::size_t left = parts_.size(); left > 0; --left) {
    const auto next = parts_.upper_bound(last_saved_);
    const auto& [number, part] = *(next != parts_.end() ? next : parts_.begin());
    last_saved_ = number;
    // One that a burst of jobs has left empty takes no turn.
    if (part.lines > 0 || part.saved_hash != Part().saved_hash)
      co_return co_await save(number, ledger);
  }
  co_return {};
}

Task<Result<>> Archive::save(int number, const Ledger& ledger) {
  std::string text;
  for (const auto& [entry, place] : places_) {
    if (place != number) continue;
    const auto& [subject, container] = entry;
    const History* history = find_history(ledger, subject, container);
    if (history == nullptr) continue;  // It was forgotten while another part was written.
    const std::string line = to_line(subject, container, *history);
    // An owner reference may hold a name of any length, which must not cost the others their part.
    if (line.size() < longest_history_line) text += line + '\n';
  }
  const std::uint64_t hash = stable_hash(text);
  Part& part = parts_[number];
  if (part.foreign || hash == part.saved_hash) co_return {};

  has_tried_writing_ = true;
  CO_TRY(co_await stored_.write(stored_.name_of(number),
                                {{"version", history_version}, {"containers", text}}));
  part.saved_hash = hash;
  co_return {};
}

Task<Result<>> Archive::save_all(const Ledger& ledger) {
  assign_parts(ledger);
  Result<> outcome;
  for (const auto& [number, part] : parts_) {
    if (auto saved = co_await save(number, ledger); !saved) outcome = std::move(saved);
  }
  co_return outcome;
}

Duration Archive::pause() const {
  if (!has_tried_writing_) return 5s;  // So that a report can be had soon after the start.
  return std::clamp<Duration>(Duration(15min) / std::ssize(parts_), 10s, 1min);
}

}  // namespace davit::rightsizing
