// The table as it is now, kept fresh from its event stream.
import { getLanguage, loadCatalogue } from "./localisation.js";
import { follow, token } from "./api.js";
import { catalogue } from "./catalogue.js";
import { loadPlugin } from "./plugin.js";
import { applyKioskRotation } from "./rotation.js";
import { play, speak } from "./sound.js";
import { ANIMALS, useEffect, useState } from "./ui.js";
import { reloadIfOutdated } from "./version.js";

const NOTHING_SAID = { news: [], count: 0 };

/** Reload the page. The promise never settles, so nothing is rendered from incomplete data in the meantime. */
const reloadPage = () => new Promise(() => location.reload());

/** A phone is heard only for its own seat, or six of them would chime at once. */
function tuneFor(said, seat) {
  const news = said.news.filter((item) => !seat || item.seat === seat);
  if (news.some((item) => item.kind === "winner")) return "fanfare";
  return seat ? news.find((item) => item.chime)?.chime : said.chime;
}

export function useTable(unpaired) {
  const [live, setLive] = useState({ said: NOTHING_SAID });
  useEffect(() => {
    let you;
    let loading;
    let games;
    const loadTexts = async () => ([games] = await Promise.all([catalogue(), loadCatalogue()]));
    const update = (changes) => setLive((before) => ({ ...before, ...changes }));
    function onEvent(name, data) {
      if (name === "hello") {
        if (reloadIfOutdated(data.version)) return;
        you = { ...data, isCroupier: data.role === "croupier", seat: ANIMALS.includes(data.role) ? data.role : null };
        loading = Promise.all([loadTexts(), loadPlugin(data.plugin)]).catch(reloadPage);
        update({ you, lost: false, said: NOTHING_SAID });
        if (you.isCroupier) applyKioskRotation();
      } else if (name === "table") {
        loading = loading
          .then(() => data.settings.language === getLanguage() || loadTexts())
          .then(() => update({ games, table: data }), reloadPage);
      } else if (name === "said") {
        play(tuneFor(data, you.seat));
        if (you.aloud && you.isCroupier) loading.then(() => speak(data.spoken));
        setLive((before) => ({ ...before, said: { ...data, count: before.said.count + 1 } }));
      }
    }
    function onLost(problem) {
      if (problem.status !== 401) return update({ lost: problem.name !== "AbortError" });
      token.set(null);
      unpaired();
    }
    return follow("events", onEvent, onLost);
  }, []);
  return live;
}
