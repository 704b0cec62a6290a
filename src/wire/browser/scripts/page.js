// Reads and handles a page for roadtest. It runs in an isolated world, where the page's scripts cannot see it.
globalThis.roadtest ??= (() => {
  const BUTTON_TYPES = ["submit", "button", "image", "reset"];
  const FIELDS = 'input:not([type="hidden"]), select, textarea, [role="combobox"], [role="checkbox"]';
  const CONTROLS = `${FIELDS}, a, button, label, [role="button"]`;
  const DIALOGS = 'dialog, [role="dialog"], [role="alertdialog"], [aria-modal="true"], .modal';
  const LONGEST_CAPTION = 120;
  const LONGEST_ROW = 300;
  let listed = [];
  let passages = [];
  let masks = [];

  // Every element, through open shadow roots and same-origin frames.
  function* elements(root = document) {
    for (const element of root.querySelectorAll("*")) {
      yield element;
      const inner = element.shadowRoot ?? element.contentDocument;
      if (inner) yield* elements(inner);
    }
  }

  // A field that is transparent, tiny or moved off the page is a trap for bots, not part of the form.
  function isVisible(element) {
    const box = element.getBoundingClientRect();
    const view = element.ownerDocument.defaultView;
    const onPage = box.right + view.scrollX > 0 && box.bottom + view.scrollY > 0;
    const drawn = element.checkVisibility({ opacityProperty: true, visibilityProperty: true });
    return drawn && onPage && box.width > 1 && box.height > 1 && !element.closest('[aria-hidden="true"]');
  }

  // Styled checkboxes hide the input and show only its label.
  function face(element) {
    const labels = ["checkbox", "radio"].includes(element.type) ? [...element.labels] : [];
    return [element, ...labels].find(isVisible);
  }

  const style = (element) => element.ownerDocument.defaultView.getComputedStyle(element);

  // A script's listener cannot be seen from here, but the pointer that comes with it can.
  function looksClickable(element) {
    const isOutermost = () => !element.parentElement || style(element.parentElement).cursor !== "pointer";
    const invites = element.matches("[onclick]") || (style(element).cursor === "pointer" && isOutermost());
    return invites && !element.closest(CONTROLS) && !element.querySelector(CONTROLS);
  }

  function kind(element) {
    const suggests = element.matches('select, [type="email"], [type="search"], [autocomplete~="username"]');
    if (element.matches('[role="combobox"], [aria-haspopup="listbox"]') && !suggests) return "combobox";
    if (element.matches('[role="checkbox"], [role="switch"]')) return "checkbox";
    if (element.matches('a, summary, [role="link"], [role="tab"], [role="menuitem"]')) {
      return element.matches('[role="button"]:not([href])') ? "button" : "link";
    }
    if (element.matches('button, [role="button"]')) return element.type === "submit" ? "submit" : "button";
    if (element.matches("select, textarea")) return element.localName;
    if (element.matches("input")) return element.type === "image" ? "submit" : element.type;
    return looksClickable(element) ? "button" : null;
  }

  // The words that stand before a field, or after a checkbox, up to the next field or heading.
  function caption(field) {
    const next = field.matches('[type="checkbox"], [type="radio"], [role="checkbox"]') ? "nextSibling" : "previousSibling";
    for (let node = field; node && !node.matches("form, body"); node = node.parentElement) {
      for (let beside = node[next]; beside; beside = beside[next]) {
        const isElement = beside.nodeType === Node.ELEMENT_NODE;
        if (isElement && (beside.matches(`${FIELDS}, h1, h2, h3`) || beside.querySelector(FIELDS))) return "";
        const words = isElement ? beside.checkVisibility() && beside.innerText : beside.nodeType === Node.TEXT_NODE && beside.data;
        if (!words || !words.trim()) continue;
        // A placeholder says more than a sentence that merely stands nearby.
        const isSure = beside.localName === "label" || !field.placeholder;
        return isSure && words.length <= LONGEST_CAPTION ? words : "";
      }
    }
    return "";
  }

  function label(element) {
    const ids = element.getAttribute("aria-labelledby")?.split(/\s+/) ?? [];
    const sources = [...(element.labels ?? []), ...ids.map((id) => element.getRootNode().getElementById(id))];
    const named = sources.map((source) => source?.innerText ?? "").join(" ").trim();
    const shown = BUTTON_TYPES.includes(element.type) ? element.innerText || element.value : element.innerText;
    const isField = element.matches(FIELDS) && !element.matches("input[type=submit], input[type=button]");
    // One box of a row for a code has no caption of its own.
    const beside = () => (isField && element.maxLength !== 1 ? caption(element) : element.querySelector("img")?.alt);
    const own = ["select", "combobox"].includes(kind(element)) ? "" : shown?.trim();
    const text = named || element.getAttribute("aria-label") || own || element.title || beside();
    return (text || "").replace(/\s+/g, " ").trim();
  }

  const isNotice = (box) => !box.querySelector('input:not([type="checkbox"])') && /cookie|consent|privacy/i.test(box.innerText);

  // The dialog or the fixed banner that an element is in.
  function overlayOf(element) {
    for (let around = element; around; around = around.parentElement) {
      if (around.matches(DIALOGS)) return around;
      if (style(around).position === "fixed" && isNotice(around)) return around;
    }
    return null;
  }

  function rowOf(element) {
    for (let around = element.parentElement; around; around = around.parentElement) {
      const text = around.innerText ?? "";
      if (text.length > LONGEST_ROW) return "";
      const pressable = [...around.querySelectorAll('a, button, [role="button"]')];
      if (pressable.reduce((rest, it) => rest.replace(it.innerText, ""), text).trim()) return text;
    }
    return "";
  }

  function controls() {
    listed = [...elements()].filter((element) => kind(element) && face(element));
    const formOf = (element) => element.form ?? element.closest("form") ?? overlayOf(element);
    const owners = listed.map(formOf);
    const forms = [...new Set(owners.filter(Boolean))];
    return listed.map((element, index) => ({
      index,
      kind: kind(element),
      name: element.getAttribute("name") || element.id,
      label: label(element),
      placeholder: element.getAttribute("placeholder") ?? "",
      autocomplete: element.getAttribute("autocomplete") ?? "",
      value: element.matches("input, textarea, select") ? element.value : "",
      required: element.matches('[required], [aria-required="true"]'),
      checked: element.matches(':checked, [aria-checked="true"]'),
      disabled: element.matches(":disabled"),
      options: [...(element.options ?? [])].filter((option) => !option.disabled).map((option) => option.value),
      href: element.matches("a[href]") ? String(element.href) : null,
      form: owners[index] ? forms.indexOf(owners[index]) : null,
      action: element.form?.getAttribute("action") ?? "",
      row: ["button", "submit"].includes(kind(element)) || element.matches("td a") ? rowOf(element) : "",
      in_overlay: overlayOf(element) !== null,
      unfolds: element.matches('[aria-haspopup="menu"], [aria-haspopup="true"], [aria-expanded="false"], summary'),
    }));
  }

  // Lists the option with these words in an open combobox, or else its first. Gives its index.
  function option(words) {
    const isOpen = (element) => element.matches('[role="option"]:not([aria-disabled="true"])') && isVisible(element);
    const options = [...elements().filter(isOpen)].filter((element) => element.innerText.trim());
    const chosen = options.find((element) => element.innerText.trim() === words) ?? options[0];
    return chosen ? listed.push(chosen) - 1 : null;
  }

  // The document, followed by what its frames and shadow roots hold.
  function whole() {
    const inner = elements().map((element) => (element.shadowRoot ?? element.contentDocument?.body)?.innerHTML ?? "");
    return "<!doctype html>" + (document.documentElement?.outerHTML ?? "") + [...inner].join("");
  }

  function control(index) {
    if (!listed[index]?.isConnected) throw new Error("the control is no longer on the page");
    return listed[index];
  }

  // Sets what cannot be typed. Otherwise selects the field's text and returns true: typing replaces it.
  function prepare(index, value) {
    const element = control(index);
    element.focus();
    if (!element.matches('select, [type="date"], [type="time"], [type="range"], [type="color"]')) {
      element.select();
      return true;
    }
    element.value = value;
    for (const type of ["input", "change"]) element.dispatchEvent(new Event(type, { bubbles: true }));
    return false;
  }

  // The point at which a mouse would click. Where something covers it, clicks by script and returns null.
  function aim(index) {
    const element = control(index);
    // Only this tab is watched.
    if (element.matches('a[target="_blank"]')) element.removeAttribute("target");
    element.scrollIntoView({ block: "center", behavior: "instant" });
    const box = element.getBoundingClientRect();
    const [x, y] = [box.x + box.width / 2, box.y + box.height / 2];
    if (element.contains(document.elementFromPoint(x, y))) return { x, y };
    element.click();
    return null;
  }

  // The page's text, block by block, so that a secret split over several spans is seen whole.
  // Each block comes a second time with a line for each of its text nodes, as the page's source has them.
  function texts() {
    const blocks = new Map();
    for (const element of elements()) {
      if (![...element.childNodes].some((node) => node.nodeType === Node.TEXT_NODE && node.data.trim())) continue;
      if (element.matches("script, style, noscript")) continue;
      let block = element;
      while (block.parentElement && getComputedStyle(block).display.startsWith("inline")) block = block.parentElement;
      blocks.set(block, [...(blocks.get(block) ?? []), element]);
    }
    passages = [...blocks.values()];
    const nodes = (part) => [...part.childNodes].filter((node) => node.nodeType === Node.TEXT_NODE);
    return passages.map((parts) => [
      parts.map((part) => part.textContent).join(""),
      parts.flatMap(nodes).map((node) => node.data).join("\n"),
    ]);
  }

  // Blacks out the given passages, and whatever may show a secret that is not in the text.
  // An animation changes how an element is drawn without touching the DOM or needing the page's CSP.
  function mask(indexes, signedIn) {
    const mayShowSecret = (element) =>
      element.matches('canvas, img[src^="data:"], img[src^="blob:"]') ||
      (signedIn && element.matches("img, video, object, embed, select")) ||
      (element.matches("iframe") && !element.contentDocument) ||
      (element.matches("input, textarea") && element.value && !BUTTON_TYPES.includes(element.type));
    const hidden = [...indexes.flatMap((index) => passages[index]), ...elements().filter(mayShowSecret)];
    const black = { filter: "brightness(0)", backgroundColor: "black", color: "transparent" };
    masks = hidden.map((element) => element.animate([black, black], { duration: 1e9 }));
  }

  // Sends the form of a declarative tool, if it still waits for a person.
  function submit(tool) {
    const form = elements().find((element) => element.getAttribute("toolname") === tool);
    if (form && !form.hasAttribute("toolautosubmit")) form.requestSubmit();
  }

  return {
    submit,
    controls,
    option,
    whole,
    prepare,
    aim,
    texts,
    mask,
    unmask: () => masks.forEach((animation) => animation.cancel()),
    html: () => "<!doctype html>" + (document.documentElement?.outerHTML ?? ""),
    text: () => document.body?.innerText ?? "",
    url: () => location.href,
    idle: () => !document.dispatchEvent(new Event("roadtest-idle", { cancelable: true })),
    storage: () => ({
      origin: location.origin,
      localStorage: Object.entries(localStorage).map(([name, value]) => ({ name, value })),
    }),
    support: () => ({ secure: isSecureContext, native: "modelContext" in document }),
  };
})();
