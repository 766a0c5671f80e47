// The start of an exported game.

import { Game } from "./game.js";

new Game(window.irloomStory).showTitle();
