// Runs in every frame, in a world of its own that the page's scripts cannot see. It finds and
// measures elements. Waiting, choosing between frames and all input are done by the caller.

/**
 * @typedef {object} Target
 * @property {string} [name]
 * @property {string} [phrase] the name with its kind, as in "menu item", in case that is a label
 * @property {boolean} [quoted]
 * @property {string} [roles] separated by spaces
 * @property {string} [css]
 * @property {number} [position]
 *
 * @typedef {"point" | "edit" | "select" | "toggle" | "see"} Purpose
 * @typedef {{x: number, y: number}} Point
 */

(() => {
  // How well an element fits a target. Lower is better.
  const [NAMED, MARKED, TEXT, PARTLY_NAMED, PARTLY_TEXT, NO_FIT] = [0, 1, 2, 3, 4, 5];
  const DESCRIBED = 8;

  /** @type {Record<string, string>} */
  const TAG_ROLES = {
    button: "button",
    summary: "button",
    select: "combobox",
    textarea: "textbox",
    option: "option",
    img: "img",
    svg: "img",
    li: "listitem",
    ul: "list",
    ol: "list",
    tr: "row",
    td: "cell",
    table: "table",
    p: "paragraph",
    article: "article",
    form: "form",
    dialog: "dialog",
    nav: "navigation",
    progress: "progressbar",
  };
  /** @type {Record<string, string>} */
  const INPUT_ROLES = {
    button: "button",
    submit: "button",
    reset: "button",
    image: "button",
    file: "button",
    checkbox: "checkbox",
    radio: "radio",
    search: "searchbox",
    number: "spinbutton",
    range: "slider",
    hidden: "none",
  };
  const TOGGLES = /^(checkbox|radio|switch|menuitem(checkbox|radio))$/;
  const FIELDS = /^(textbox|searchbox|spinbutton|combobox|slider)$/;
  const CONTROLS = /^(button|link|tab|option|menuitem|treeitem|listbox)$/;
  const UNSEEN = /^(script|style|template|noscript|head)$/;

  // Text

  const squeeze = (/** @type {string} */ text) => text.replace(/\s+/g, " ").trim();
  const fold = (/** @type {string} */ text) =>
    squeeze(text.normalize("NFKC").replace(/[\u00ad\u200b]/g, ""))
      .replace(/[‘’]/g, "'")
      .replace(/[“”„]/g, '"')
      .toLowerCase();
  // "Log in", "login" and "Log-in:" are one name, but "1.5" and "15" are two.
  const bare = (/** @type {string} */ folded) =>
    folded.replace(/(?<!\d)[\s_.:*!?-]+|[\s_.:*!?-]+(?!\d)/g, "") || folded;

  /** Scripts without letter case do not mark where words end, so they match anywhere. */
  function wordPattern(/** @type {string} */ folded, /** @type {boolean} */ whole) {
    const letter = "[\\p{Ll}\\p{N}]";
    const start = /^[\p{Ll}\p{N}]/u.test(folded) ? `(?<!${letter})` : "";
    const end = (whole ? /[\p{Ll}\p{N}]$/u : /\p{N}$/u).test(folded) ? `(?!${letter})` : "";
    return new RegExp(start + folded.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&") + end, "u");
  }

  // The tree as it is drawn: through open shadow roots and slots.

  /** @returns {Iterable<Node>} */
  function childrenOf(/** @type {Element} */ element) {
    if (element instanceof HTMLSlotElement && element.assignedNodes().length) {
      return element.assignedNodes();
    }
    return (element.shadowRoot ?? element).childNodes;
  }

  /** The element and all that hold it. */
  function lineage(/** @type {Element | null} */ element) {
    const all = [];
    while (element) {
      all.push(element);
      const parent = element.assignedSlot ?? element.parentNode;
      element =
        parent instanceof ShadowRoot ? parent.host : parent instanceof Element ? parent : null;
    }
    return all;
  }

  /** @returns {Element[]} */
  function select(/** @type {string} */ css, /** @type {ParentNode} */ root = document) {
    const inner = [...root.querySelectorAll("*")].flatMap((element) =>
      element.shadowRoot ? select(css, element.shadowRoot) : [],
    );
    return [...root.querySelectorAll(css), ...inner];
  }

  /** Rendered text, with a line for each block. `opaque` leaves out what has faded away. */
  function textOf(/** @type {Element} */ element, opaque = false) {
    if (UNSEEN.test(element.localName) || element.localName === "iframe") return "";
    const style = getComputedStyle(element);
    if (style.display === "none" || (opaque && style.opacity === "0")) return "";
    const shown = style.visibility === "visible" && style.contentVisibility !== "hidden";
    const closed = element instanceof HTMLDetailsElement && !element.open;
    let text = "";
    if (element instanceof HTMLInputElement) {
      if (shown && /^(button|submit|reset)$/.test(element.type)) text = element.value;
    } else if (element.localName !== "textarea" && style.contentVisibility !== "hidden") {
      for (const child of childrenOf(element)) {
        if (closed && child.nodeName !== "SUMMARY") continue;
        if (child instanceof Element) text += textOf(child, opaque);
        else if (shown && child instanceof Text) text += child.data.replace(/\s+/g, " ");
      }
    }
    if (element.localName === "br") return "\n";
    return /^(inline|contents)$/.test(style.display) ? text : `\n${text}\n`;
  }

  // Roles and names

  function roleOf(/** @type {Element} */ element) {
    const tag = element.localName;
    const given = element.getAttribute("role")?.trim().split(" ")[0];
    if (given) return given;
    if (element instanceof HTMLInputElement) return INPUT_ROLES[element.type] ?? "textbox";
    if (tag === "a") return "link";
    if (/^h[1-6]$/.test(tag)) return "heading";
    const editable = element.getAttribute("contenteditable");
    return editable !== null && editable !== "false" ? "textbox" : (TAG_ROLES[tag] ?? "");
  }

  /**
   * By control, as of the last search. Asking each control would walk the whole page each time.
   * @type {Map<Element | null, Element[]>}
   */
  const labels = new Map();
  const labelsOf = (/** @type {Element} */ element) => labels.get(element) ?? [];

  function indexLabels() {
    labels.clear();
    for (const label of /** @type {HTMLLabelElement[]} */ (select("label"))) {
      labels.set(label.control, [...(label.control ? labelsOf(label.control) : []), label]);
    }
  }

  /**
   * The text that an element gives to a name, whether or not it is rendered.
   * @returns {string}
   */
  function contentOf(/** @type {Element} */ element) {
    let text = "";
    for (const child of childrenOf(element)) {
      if (child instanceof Text) text += child.data;
      if (!(child instanceof Element) || UNSEEN.test(child.localName)) continue;
      if (child.matches("select, textarea, [hidden], [aria-hidden=true]")) continue;
      const given = child.getAttribute("aria-label") ?? child.getAttribute("alt");
      text += given === null ? contentOf(child) : ` ${given} `;
    }
    return text;
  }

  function namesOf(/** @type {Element} */ element, /** @type {string} */ role) {
    const root = /** @type {Document} */ (element.getRootNode());
    const labelling = element.getAttribute("aria-labelledby")?.split(/\s+/) ?? [];
    const names = [
      element.getAttribute("aria-label"),
      labelling.map((id) => root.getElementById(id)?.textContent).join(" "),
      ...labelsOf(element).map(contentOf),
      ...["placeholder", "aria-placeholder", "alt", "title"].map((key) =>
        element.getAttribute(key),
      ),
    ];
    if (element instanceof HTMLInputElement) {
      if (role === "button") names.push(element.value || element.type);
    } else if (CONTROLS.test(role) || TOGGLES.test(role) || role === "heading") {
      names.push(contentOf(element), element.firstElementChild && textOf(element));
    }
    return names.flatMap((name) => (name?.trim() ? [name] : []));
  }

  /** The text around a field that has no name, if no other field shares it. */
  function captionOf(/** @type {Element} */ field) {
    for (const holder of lineage(field).slice(1, 4)) {
      if (holder.querySelectorAll("input:not([type=hidden]), select, textarea").length > 1) break;
      const text = fold(contentOf(holder));
      if (text) return holder === document.body ? "" : text;
    }
    return "";
  }

  /** What its authors call it, which people use for things that have no name. */
  const marksOf = (/** @type {Element} */ element) => [
    ...["name", "id", "data-testid", "data-test"].map((key) => element.getAttribute(key) ?? ""),
    element.matches("input, button") ? (element.getAttribute("type") ?? "") : "",
  ];

  // What a person can see and use

  function isDrawn(/** @type {Element} */ element, opacityProperty = true) {
    if (getComputedStyle(element).display === "contents")
      return textOf(element, true).trim() !== "";
    const { width, height } = element.getBoundingClientRect();
    return (
      width * height > 1 && element.checkVisibility({ visibilityProperty: true, opacityProperty })
    );
  }

  /** What stands for it on screen. Styled checkboxes hide the real one, or make it transparent. */
  function faceOf(/** @type {Element} */ element) {
    if (isDrawn(element)) return element;
    if (!element.matches("input[type=checkbox], input[type=radio], select")) return undefined;
    return (
      labelsOf(element).find((label) => isDrawn(label)) ??
      (isDrawn(element, false) ? element : undefined)
    );
  }

  const isShown = () => innerWidth > 0 && innerHeight > 0 && document.documentElement !== null;

  function describe(/** @type {Element} */ element) {
    const role = roleOf(element);
    const name = squeeze(namesOf(element, role)[0] ?? textOf(element)).slice(0, 60);
    const id = element.id ? ` #${element.id}` : "";
    return `${role || element.localName}${name ? ` "${name}"` : ""}${id}`;
  }

  /** Also says what is around it, to tell it from its twins. */
  function describeInPlace(/** @type {Element} */ element) {
    const own = squeeze(textOf(element));
    for (const holder of lineage(element).slice(1, 5)) {
      const around = squeeze(textOf(holder));
      if (around !== own) return `${describe(element)} in "${around.slice(0, 60)}"`;
    }
    return describe(element);
  }

  // Finding

  function suits(
    /** @type {Element} */ element,
    /** @type {string} */ role,
    /** @type {Purpose} */ purpose,
  ) {
    if (purpose === "toggle") return TOGGLES.test(role);
    if (purpose === "select")
      return /^(combobox|listbox)$/.test(role) || element.hasAttribute("aria-haspopup");
    return purpose !== "edit" || (FIELDS.test(role) && element.localName !== "select");
  }

  /** The innermost elements whose text has the pattern in it. */
  function holdersOf(/** @type {RegExp} */ pattern, /** @type {string} */ folded) {
    /** @type {Element[]} */
    const holders = [];
    const wanted = folded.replaceAll(" ", "");
    /** @returns {string} the text without spaces, or none once a holder has been found in it */
    const visit = (/** @type {Element} */ element) => {
      let text = "";
      for (const child of childrenOf(element)) {
        if (child instanceof Text) text += fold(child.data).replaceAll(" ", "");
        else if (child instanceof Element && !UNSEEN.test(child.localName)) text += visit(child);
      }
      if (!text.includes(wanted)) return text;
      if (pattern.test(fold(textOf(element) || contentOf(element)))) holders.push(element);
      return "\n";
    };
    visit(document.documentElement);
    return holders;
  }

  /** @returns {Map<Element, number>} */
  function rankByName(/** @type {Target} */ target, /** @type {Purpose} */ purpose) {
    const roles = target.roles?.split(" ");
    const wanted = fold(target.name ?? "");
    const [exact, pattern] = [bare(wanted), wordPattern(wanted, true)];
    const phrase = target.phrase && bare(fold(target.phrase));
    const className = wanted.replaceAll(" ", "-");
    const trustsMarks = purpose !== "see" || !target.quoted;
    const takesInput = purpose !== "point" && purpose !== "see";
    const ranks = new Map();
    for (const element of select("*")) {
      const role = roleOf(element);
      if (!suits(element, role, purpose)) continue;
      const usable = CONTROLS.test(role) || TOGGLES.test(role) || FIELDS.test(role);
      if (!role && !element.hasAttributes()) continue;
      // A link that is drawn as a button is a button to the eye.
      const ofKind = !roles || roles.includes(role);
      const alike = wanted !== "" && role === "link" && target.roles === "button";
      if (!ofKind && !alike && !phrase) continue;
      const names = wanted ? namesOf(element, role).map(fold) : [];
      const marks = trustsMarks ? marksOf(element).map((mark) => mark && bare(fold(mark))) : [];
      const isCalled = (/** @type {string | undefined} */ name) =>
        names.some((own) => bare(own) === name);
      let rank = NO_FIT;
      if (ofKind && (!wanted || isCalled(exact))) rank = usable || roles ? NAMED : PARTLY_TEXT;
      else if (isCalled(phrase) || (alike && isCalled(exact))) rank = MARKED;
      else if (phrase && marks.includes(phrase)) rank = PARTLY_NAMED;
      else if (!ofKind) continue;
      else if (names.some((name) => pattern.test(name))) rank = usable ? PARTLY_NAMED : PARTLY_TEXT;
      else if (marks.includes(exact) || role === `${exact}box`)
        rank = usable ? PARTLY_NAMED : PARTLY_TEXT;
      else if (roles && !usable && pattern.test(fold(textOf(element)))) rank = PARTLY_TEXT;
      else if (takesInput && !names.length && pattern.test(captionOf(element))) rank = PARTLY_TEXT;
      else if (!target.quoted && element.classList.contains(className)) rank = PARTLY_TEXT;
      // Of a field and a button that are both called "Search", the button is the one to click.
      if (rank === NAMED && purpose === "point" && !roles && FIELDS.test(role)) rank = MARKED;
      if (rank !== NO_FIT) ranks.set(element, rank);
    }
    const words = fold(target.phrase ?? (roles ? "" : wanted));
    if (words && !takesInput) {
      for (const holder of holdersOf(wordPattern(words, true), words)) {
        if (lineage(holder).some((element) => (ranks.get(element) ?? NO_FIT) < TEXT)) continue;
        if (holder instanceof HTMLLabelElement && ranks.has(holder.control)) continue;
        const whole = bare(fold(textOf(holder))) === bare(words);
        const rank = whole && !holder.closest("h1, h2, h3, h4, h5, h6") ? TEXT : PARTLY_TEXT;
        ranks.set(holder, Math.min(rank, ranks.get(holder) ?? NO_FIT));
      }
    }
    return ranks;
  }

  /** @returns {Map<Element, number>} */
  function rankAll(/** @type {Target} */ target, /** @type {Purpose} */ purpose) {
    const ranks = target.css && !target.name ? new Map() : rankByName(target, purpose);
    if (!target.css || [...ranks.values()].includes(NAMED)) return ranks;
    try {
      const selected = select(target.css);
      return selected.length ? new Map(selected.map((element) => [element, NAMED])) : ranks;
    } catch {
      if (target.name) return ranks;
      throw new Error(`'${target.css}' is not a valid CSS selector`);
    }
  }

  /** @type {Element[]} */
  let found = [];

  /** Keeps the visible elements that fit best. `hidden` is the best rank among the others. */
  function find(/** @type {{target: Target, purpose: Purpose}} */ { target, purpose }) {
    indexLabels();
    const ranks = isShown() ? [...rankAll(target, purpose)] : [];
    const best = (/** @type {typeof ranks} */ some) =>
      some.reduce((least, [, rank]) => Math.min(least, rank), NO_FIT);
    let visible = ranks.filter(([element]) => faceOf(element));
    const hidden = best(ranks.filter(([element]) => !faceOf(element)));
    if (purpose !== "see") {
      const modal = visible.filter(([element]) =>
        lineage(element).some((holder) => holder.matches("dialog:modal, [aria-modal=true]")),
      );
      if (best(modal) === best(visible)) visible = modal;
    }
    const rank = best(visible);
    found = visible.filter((entry) => entry[1] === rank).map(([element]) => element);
    if (target.name && !target.css) {
      const literal = found.filter((element) =>
        namesOf(element, roleOf(element)).some((name) => fold(name) === fold(target.name ?? "")),
      );
      if (target.quoted && literal.length) found = literal;
      const holders = new Set(found.flatMap((element) => lineage(element).slice(1)));
      found = found.filter((element) => !holders.has(element));
    }
    const links = new Set(found.map((element) => /** @type {HTMLAnchorElement} */ (element).href));
    const [link] = links;
    const hasRivals = found.length > 1 || self !== top || frames.length > 0;
    const mayBeAmbiguous = hasRivals && purpose !== "see" && !target.position;
    return {
      rank,
      hidden,
      count: found.length,
      // Links to one address do one thing, so any of them will do.
      alike: links.size === 1 && /^https?:[^#]*(#.+)?$/.test(link ?? ""),
      described: mayBeAmbiguous ? found.slice(0, DESCRIBED).map(describeInPlace) : [],
    };
  }

  /** The lines of the page that share most with the words. */
  function nearest(/** @type {string} */ words) {
    const triples = (/** @type {string} */ text) =>
      [...` ${text} `].map((_, i, all) => all.slice(i, i + 3).join("")).slice(0, -2);
    const wanted = new Set(triples(fold(words)));
    let [best, most] = ["", 0.3];
    for (const line of isShown() ? textOf(document.documentElement).split("\n") : []) {
      const own = new Set(triples(fold(line.slice(0, 200))));
      const share =
        (2 * [...own].filter((triple) => wanted.has(triple)).length) / (own.size + wanted.size);
      if (share > most) [best, most] = [squeeze(line).slice(0, 200), share];
    }
    return best;
  }

  // Claims

  /** @param {{text: string, words: boolean}} claim `words` is for what a person would see */
  function hasText({ text, words }) {
    const all = isShown() ? fold(textOf(document.documentElement, words)) : "";
    return words ? wordPattern(fold(text), false).test(all) : all.includes(fold(text));
  }

  /** @param {{url: boolean, text: string, exact: boolean, base: string}} claim */
  function compare({ url, text, exact, base }) {
    const actual = url ? location.href : document.title;
    let forms = [actual];
    if (url) {
      const decoded = actual.replace(
        /(%[0-9a-f]{2})+/gi,
        (bytes) => new URLSearchParams(`v=${bytes}`).get("v") ?? "",
      );
      const starts = ["", `${location.protocol}//`, location.origin, base.replace(/\/$/, "")];
      forms = [actual, decoded].flatMap((form) =>
        starts.filter((start) => form.startsWith(start)).map((start) => form.slice(start.length)),
      );
    }
    const trim = (/** @type {string} */ form) => (url ? fold(form).replace(/\/$/, "") : fold(form));
    return {
      actual,
      holds: forms.some((form) =>
        exact ? trim(form) === trim(text) : fold(form).includes(fold(text)),
      ),
    };
  }

  // Acting

  /** @type {Element} */
  let aimed;
  /** @type {"idle" | "armed" | "hit" | "missed"} */
  let guard = "idle";

  /** A label stands for its control, but a link in the label does not. */
  function isPartOf(/** @type {Element | null} */ part, /** @type {Element} */ whole) {
    const holders = lineage(part);
    const taker = holders.find((holder) => holder.matches("label, a[href], button"));
    return holders.includes(whole) || labelsOf(whole).some((label) => label === taker);
  }

  /** The page may move between our aiming and the click. Then the click must not count. */
  function guardClick(/** @type {Event} */ event) {
    if (!event.isTrusted) return;
    if (guard === "armed") {
      guard = isPartOf(/** @type {Element} */ (event.composedPath()[0]), aimed) ? "hit" : "missed";
    }
    if (guard !== "missed") return;
    event.preventDefault();
    event.stopImmediatePropagation();
  }

  function installGuard() {
    for (const type of ["pointerdown", "mousedown", "pointerup", "mouseup", "click", "dblclick"]) {
      addEventListener(type, guardClick, true);
    }
  }

  function elementAt(/** @type {Point} */ { x, y }) {
    let element = document.elementFromPoint(x, y);
    for (let inner; (inner = element?.shadowRoot?.elementFromPoint(x, y)) && inner !== element;) {
      element = inner;
    }
    return element;
  }

  /** The first of the points that reaches the element, after scrolling if need be. */
  function reach(
    /** @type {Element} */ element,
    /** @type {Element} */ face,
    /** @type {() => Point[]} */ points,
  ) {
    /** @type {(ScrollLogicalPosition | undefined)[]} */
    const tries = [undefined, "center", "end", "start"];
    let cover = null;
    for (const block of tries) {
      if (block) face.scrollIntoView({ block, inline: "nearest", behavior: "instant" });
      for (const point of points()) {
        const top = elementAt(point);
        if (isPartOf(top, element)) return point;
        cover ??= top;
      }
    }
    return { blocked: cover ? `is covered by ${describe(cover)}` : "is outside the window" };
  }

  const isRunning = (/** @type {Animation} */ animation) =>
    animation.playState === "running" && animation.effect?.getComputedTiming().endTime !== Infinity;

  /** Resolves when the next frame has been drawn, and what it set off has run. */
  const settle = () =>
    new Promise((resolve) => {
      requestAnimationFrame(() => setTimeout(resolve, 0, true));
      setTimeout(resolve, 1000, true);
    });

  async function isMoving(/** @type {Element} */ face) {
    if (!lineage(face).some((holder) => holder.getAnimations().some(isRunning))) return false;
    const place = () => JSON.stringify(face.getBoundingClientRect());
    await settle();
    const before = place();
    await settle();
    return place() !== before;
  }

  /** Where to point at one of the elements found, or why it is not ready. */
  async function aim(/** @type {{index: number, purpose: Purpose}} */ { index, purpose }) {
    const element = found[index];
    const face = element && faceOf(element);
    if (!face) return { blocked: "is hidden" };
    if (
      lineage(element).some((holder) =>
        holder.matches(":disabled:not(fieldset), [aria-disabled=true], [inert]"),
      )
    ) {
      return { blocked: "is disabled" };
    }
    if (purpose === "edit" && element.matches("[readonly]")) return { blocked: "is read-only" };
    if (await isMoving(face)) return { blocked: "is still moving" };
    aimed = element;
    const point = reach(element, face, () => {
      const range = document.createRange();
      range.selectNodeContents(face);
      const boxes = [...face.getClientRects(), ...range.getClientRects()];
      return boxes
        .slice(0, 3)
        .flatMap(({ left, top, width, height }) =>
          [0.5, 0.1, 0.9].map((part) => ({ x: left + width * part, y: top + height / 2 })),
        );
    });
    const checked = element.matches(":checked, [aria-checked=true]");
    return { ...point, checked, native: element instanceof HTMLSelectElement };
  }

  /** Carries a point in a frame out to the document that holds the frame. */
  function through(/** @type {Point | null} */ point, /** @type {Element} */ frame) {
    if (!isDrawn(frame)) return { blocked: "is hidden" };
    if (!point) return {};
    return reach(frame, frame, () => {
      const box = frame.getBoundingClientRect();
      const style = getComputedStyle(frame);
      const scale = box.width / /** @type {HTMLElement} */ (frame).offsetWidth;
      const x = frame.clientLeft + parseFloat(style.paddingLeft) + point.x;
      const y = frame.clientTop + parseFloat(style.paddingTop) + point.y;
      return [{ x: box.left + x * scale, y: box.top + y * scale }];
    });
  }

  function arm() {
    installGuard(); // Again, since document.open() removes listeners.
    guard = "armed";
    return true;
  }

  function disarm() {
    const missed = guard === "armed" || guard === "missed";
    guard = "idle";
    return { missed };
  }

  /** Focuses the field and selects its text. Pickers take no typing, so they are set outright. */
  function edit(/** @type {string} */ value) {
    const field = /** @type {HTMLInputElement} */ (aimed);
    field.focus();
    if (/^(date|time|datetime-local|month|week|color|range)$/.test(field.type)) {
      field.value = value;
      if (field.value !== value.toLowerCase() && field.value !== value) {
        throw new Error(`a ${field.type} field does not take "${value}"`);
      }
      for (const type of ["input", "change"])
        field.dispatchEvent(new Event(type, { bubbles: true }));
      return { done: true };
    }
    if (field.select) field.select();
    else getSelection()?.selectAllChildren(field);
    return field.matches(":focus") ? {} : { blocked: "does not take the focus" };
  }

  /** Quietly moves to the option before the wanted one, so that one real key press chooses it. */
  function choose(/** @type {string} */ name) {
    const list = /** @type {HTMLSelectElement} */ (aimed);
    const options = [...list.options].filter((option) => !option.matches(":disabled, [hidden]"));
    const partly = options.filter((option) =>
      wordPattern(fold(name), true).test(fold(option.label)),
    );
    const option =
      options.find((each) => fold(each.label) === fold(name)) ??
      options.find((each) => fold(each.value) === fold(name)) ??
      (partly.length === 1 ? partly[0] : undefined);
    if (!option) {
      const offered = options.slice(0, DESCRIBED).map((each) => `"${each.label}"`);
      return { blocked: `has no option "${name}" (it has ${offered.join(", ") || "none"})` };
    }
    list.focus();
    if (option.selected) return { done: true };
    list.selectedIndex = option.index - 1;
    return {};
  }

  const middle = () => ({ x: innerWidth / 2, y: innerHeight / 2 });
  const isLoaded = () => document.readyState === "complete";
  const isAnimating = () => document.getAnimations().some(isRunning);

  installGuard();
  Object.assign(globalThis, {
    jostle: {
      find,
      nearest,
      hasText,
      compare,
      aim,
      through,
      arm,
      disarm,
      edit,
      choose,
      settle,
      middle,
      isLoaded,
      isAnimating,
    },
  });
})();
