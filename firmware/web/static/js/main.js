// The page's entry: pair, follow the table, and show the page that the address names.
import { loadCatalogue } from "./localisation.js";
import { useRoute } from "./hooks.js";
import { BoardEditor } from "./pages/board-editor.js";
import { Language } from "./pages/language.js";
import { Menu } from "./pages/menu.js";
import { NewGame } from "./pages/new-game.js";
import { Pair, StepDown, takeKeyFromAddress } from "./pages/pair.js";
import { Phones } from "./pages/phones.js";
import { Players } from "./pages/players.js";
import { Results } from "./pages/results.js";
import { Rules } from "./pages/rules.js";
import { Saved } from "./pages/saved.js";
import { SetUp } from "./pages/set-up.js";
import { Empty } from "./parts/controls.js";
import { Play } from "./play/play.js";
import { Question } from "./play/question.js";
import { plugin } from "./plugin.js";
import { useTable } from "./table.js";
import { html, render, useState } from "./ui.js";
import { keepScreenAwake } from "./wake-lock.js";

const FOR_ALL = { menu: Menu, rules: Rules, results: Results, players: Players };
const FOR_THE_CROUPIER = { ...FOR_ALL, board: BoardEditor, language: Language, new: NewGame, phones: Phones, saved: Saved, "set-up": SetUp };
const OF_ONE_GAME = [Menu, Players]; // drawn afresh for each game, so that no question about one is answered for the next

function Paired({ unpaired, children }) {
  const live = useTable(unpaired);
  const [name, ...route] = useRoute();
  const { table, you } = live;
  if (!table) return html`<main class="page alone"><h1>Croupier</h1><${Empty}>${plugin.getOfflineText()}<//></main>`;
  const pages = you.isCroupier ? FOR_THE_CROUPIER : FOR_ALL;
  const Shown = Object.hasOwn(pages, name) ? pages[name] : table.game || !you.isCroupier ? Play : NewGame;
  return html`<${Shown} key="${table.settings.language} ${OF_ONE_GAME.includes(Shown) && table.game?.id}" ...${live} route=${route} />
    ${you.isCroupier && table.question && html`<${Question} question=${table.question} camera=${table.camera} />`}
    ${live.lost && html`<p class="lost" role="alert">${plugin.getOfflineText()}</p>`}
    ${children}`;
}

function App({ paired: hasToken, problem, stepDown }) {
  const [paired, setPaired] = useState(hasToken);
  const [asking, setAsking] = useState(stepDown);
  // StepDown revokes the token, so it is shown only after the requests that load the page.
  return paired
    ? html`<${Paired} unpaired=${() => setPaired(false)}>${asking && html`<${StepDown} ...${asking} done=${() => setAsking(null)} />`}<//>`
    : html`<${Pair} problem=${problem} paired=${() => setPaired(true)} />`;
}

keepScreenAwake();
const [, pairing] = await Promise.all([loadCatalogue(), takeKeyFromAddress()]); // the key is read before anything can change the address
render(html`<${App} ...${pairing} />`, document.getElementById("app"));
