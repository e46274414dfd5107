// Each view's job, done as a person would.

import { readdirSync, readFileSync } from "node:fs";
import { test as base, expect } from "@playwright/test";
import { deflateSync, gzipSync, strToU8, unzipSync } from "fflate";

const MARKUP = "<img src=x onerror=alert(1)><b>";

// Every test also checks that nothing is asked of another origin, and that no script fails.
const test = base.extend({
  page: async ({ page, context, baseURL }, use) => {
    const faults = [];
    context.on("request", (request) => {
      if (!request.url().match(`^(data:|(blob:)?${baseURL}/)`)) faults.push(request.url());
    });
    page.on("pageerror", (error) => faults.push(error.message));
    page.on("console", (line) => line.type() === "error" && faults.push(line.text()));
    await use(page);
    expect(faults).toEqual([]);
    await expect(page.locator("img[src=x], main b")).toHaveCount(0);
  },
});

const press = (page, name) => page.getByRole("button", { name, exact: true }).click();
const link = (content) =>
  `/#link=${Buffer.from(deflateSync(strToU8(JSON.stringify(content)))).toString("base64url")}`;

async function writeRules(page, rules) {
  await page.goto("/#rules");
  await page.locator("#example").selectOption("your own");
  await page.getByRole("textbox", { name: "Rules", exact: true }).fill(rules);
}

async function judge(page, problem, language, source) {
  await page.goto("/#test");
  await page.locator("#tested").selectOption(problem);
  await page.locator("#language").selectOption(language);
  await page.locator("#solution").fill(source);
  await press(page, "Test");
}

test("the first view answers its sample within 1.5 MB", async ({ page, context }) => {
  const paths = new Set();
  context.on("request", (request) => paths.add(new URL(request.url()).pathname));
  await page.goto("/");
  await expect(page.locator("#plan")).toBeVisible();
  await expect(page.locator("#problem option")).toContainText(["9019", "1726", "14940"]);
  const sizes = [...paths].map(
    (path) => gzipSync(readFileSync(`dist${path === "/" ? "/index.html" : path}`)).length,
  );
  expect(sizes.reduce((sum, size) => sum + size)).toBeLessThan(1.5e6);
});

test("a problem shows its output, its plan and its search, and keeps its input", async ({
  page,
}) => {
  await page.goto("/");
  await page.locator("#problem").selectOption("1726");
  await expect(page.locator("#statement")).toContainText("A robot stands on a floor");
  await expect(page.locator("#output")).toHaveText("13");
  await page.getByRole("slider", { name: "Move" }).fill("0");
  await expect(page.locator("#plan pre")).toContainText("start");
  await page.getByRole("slider", { name: "Layer" }).fill("2");
  await expect(page.locator("#spread-board text").nth(11)).toHaveText("0");
  await expect(page.locator("#layers output")).toHaveText("up to cost 2");

  await page.locator("#input").fill(`1 2 ${MARKUP}`);
  await press(page, "Answer");
  await expect(page.locator("#problems-status")).toContainText("<img");
  await press(page, "Random");
  await expect(page.locator("#output")).toBeVisible();
  const input = await page.locator("#input").inputValue();
  await page.reload();
  await expect(page.locator("#input")).toHaveValue(input);
});

test("a wrong Python solution gets its counterexample and its cause", async ({ page }) => {
  await page.goto("/#test");
  await press(page, "Try a wrong solution");
  await expect(page.locator(".headline")).toContainText("wrong answer on test");
  await expect(page.locator(".cause")).toContainText("jumps over walls");

  const source = await page.locator("#solution").inputValue();
  const mended = source.replace(
    "            poses.append((r, c, heading))",
    "$&\n        else:\n            break",
  );
  await judge(page, "1726", "py", mended);
  await expect(page.locator(".headline")).toContainText("accepted");
  for (const [program, shown] of [
    ["print(", "compile error"],
    [`open(0).read(); print("${MARKUP}"); exit()`, MARKUP],
    ["input(); 1 / 0", "ZeroDivisionError"],
    ["import numpy", "no verdict"],
  ]) {
    await judge(page, "1726", "py", program);
    await expect(page.locator("#test .card").last()).toContainText(shown);
  }
});

test("a JavaScript solution is judged, also after one that loops", async ({ page }) => {
  await judge(page, "1697", "js", "for (;;) {}");
  await expect(page.locator("#test-status")).toContainText("did not end within 10 seconds");
  await page.reload();
  await expect(page.locator("#solution")).toHaveValue("for (;;) {}");
  const recursive = readFileSync("../python/tests/submissions/1697.js", "utf8");
  await judge(page, "1697", "js", recursive);
  await expect(page.locator("#test-status")).toContainText("needs a deeper stack");
  await judge(page, "1697", "js", recursive.replace("back(from)", "from - to"));
  await expect(page.locator(".headline")).toContainText("accepted");
  const reader = `require("readline").createInterface({}).on("line", () => console.log("${MARKUP}"))`;
  await judge(page, "1697", "js", reader);
  await expect(page.locator("#verdict")).toContainText(MARKUP);
  for (const [program, needed] of [
    ["Buffer.alloc(1)", "`Buffer`"],
    ["process.stdin.read()", "`process.stdin.read`"],
    ['require("readline").createInterface({}).question("")', "`readline.Interface.question`"],
    ['console.log("%d", 4)', "a format"],
    ["setTimeout(() => console.log(4))", "`setTimeout`"],
  ]) {
    await judge(page, "1697", "js", program);
    await expect(page.locator("#test-status")).toContainText(`your program needs ${needed}`);
  }
});

test("another language gets the command and the suite", async ({ page }) => {
  await page.goto("/#test");
  await page.locator("#tested").selectOption("1726");
  await page.locator("#language").selectOption("java");
  await expect(page.locator("#command")).toHaveText("fewest test 1726 Main.java");
  const [saved] = await Promise.all([
    page.waitForEvent("download"),
    press(page, "Download the tests"),
  ]);
  expect(Buffer.from(unzipSync(readFileSync(await saved.path()))["001.out"]).toString()).toBe(
    "13\n",
  );
});

test("every example solves, and one explores with a parameter", async ({ page }) => {
  await page.goto("/#rules");
  for (const name of readdirSync("../examples").filter((name) => name.endsWith(".few"))) {
    await page.locator("#example").selectOption(name.replace(".few", ""));
    await press(page, "Solve");
    await expect(page.locator("#result pre, #rules-status .error").first(), name).toContainText(
      /^[1-9]\d* moves/,
    );
  }
  await page.locator("#example").selectOption("hanoi");
  await page.getByLabel("--set discs").fill("3");
  await press(page, "Explore");
  await expect(page.locator("#result")).toContainText("64 states");
  await expect(page.locator(".chart")).toHaveJSProperty("naturalWidth", 800);
});

test("an error is marked at its place, and markup in rules stays text", async ({ page }) => {
  await writeRules(page, `state x: 0..9 # ${MARKUP}\nmove up { y += 1 }`);
  await expect(page.locator(".cm-lintRange-error")).toHaveText("y");
  await expect(page.locator(".tok-comment")).toContainText(MARKUP);
  await writeRules(page, `state x: 0..9\nmove up as "<b>" { x += 1 }\ngoal x == 1`);
  await press(page, "Solve");
  await expect(page.locator("#result")).toContainText("1 move: <b>");
  await expect(page.locator("#rules-error")).toBeHidden();
});

test("a long search shows progress and stops, and one that outgrows memory says so", async ({
  page,
}) => {
  await writeRules(
    page,
    "state x: 0..1 << 60\nmove a(k in 0..9) { x = (x * 1_000 + k) % 1_000_000_000_000_037 }",
  );
  await press(page, "Explore");
  await expect(page.locator(".progress")).toContainText("states visited");
  await press(page, "Stop");
  await expect(page.locator("#rules-status")).toHaveText("Stopped.");
  await writeRules(page, "state x: [0..1 << 60; 60]\nmove a(k in 0..60) { x[k] += 1 }");
  await press(page, "Explore");
  await expect(page.locator("#rules .card").last()).toContainText("memory");
  await page.locator("#example").selectOption("water-jugs");
  await press(page, "Solve");
  await expect(page.locator("#result")).toContainText("6 moves");
});

test("a link carries rules without replacing one's own, and a bad link gets a message", async ({
  page,
}) => {
  await writeRules(page, "state x: 0..9\nmove up { x += 1 }\ngoal x == 4");
  await page.locator("#share-rules").click();
  const shared = await page.getByLabel("Link", { exact: true }).inputValue();
  await writeRules(page, "# mine");
  await page.goto(shared);
  await expect(page.locator("#result")).toContainText("4 moves");
  await page.locator("#example").selectOption("your own");
  await expect(page.locator(".cm-content")).toHaveText("# mine");
  await page.goto(link({ problem: "1697", input: "5 17" }));
  await expect(page.locator("#output")).toHaveText("4");
  for (const [address, message] of [
    [shared.slice(0, -9), "damaged"],
    [link({ problem: "1697", input: "0".repeat(2e6) }), "too large"],
    [link({ rules: 7 }), "damaged"],
    [link({ problem: MARKUP, input: "" }), "not built in"],
  ]) {
    await page.goto(address);
    await expect(page.getByRole("alert")).toContainText(message);
  }
});

test("a map follows the pointer, the keyboard and a file, and survives a reload", async ({
  page,
}) => {
  await page.goto("/#map");
  const result = page.locator("#map-result");
  await expect(result).toContainText("cost");
  await page.locator("#moves").selectOption("4");
  const open = (text) =>
    page
      .locator("#map-file")
      .setInputFiles({ name: "room.txt", mimeType: "text/plain", buffer: Buffer.from(text) });
  await open("S...G\n.....\n");
  await expect(result).toHaveText("cost 4");
  await page.locator("#map-board").focus();
  for (const key of ["ArrowRight", "Space"]) await page.keyboard.press(key);
  await expect(result).toHaveText("cost 6");
  const { x, y, width, height } = await page.locator("#map-board").boundingBox();
  await page.mouse.move(x + 0.9 * width, y + 0.25 * height);
  await page.mouse.down();
  await page.mouse.move(x + 0.5 * width, y + 0.75 * height);
  await expect(result).toHaveText("cost 3");
  await page.mouse.up();
  await page.reload();
  await page.getByRole("radio", { name: "Robot" }).check();
  await expect(result).toHaveText("cost 3, facing S: go 1, left, go 2");
  await open("S..\n.\n....G");
  await expect(page.locator("#file-status")).toContainText("short rows were padded");
});

test("no view is wider than a phone", async ({ page }) => {
  await page.setViewportSize({ width: 360, height: 740 });
  for (const [view, ready] of [
    ["problems", "#plan"],
    ["test", "#tested optgroup"],
    ["rules", "#parameters label"],
    ["map", "#map-board circle"],
  ]) {
    await page.goto(`/#${view}`);
    await page
      .locator(ready)
      .first()
      .waitFor({ state: view === "test" ? "attached" : "visible" });
    expect(await page.evaluate(() => document.documentElement.scrollWidth), view).toBe(360);
  }
});
