// From a rule in words to guards. It imports little, reads nothing, and would rather miss a rule than guess at one.
import { type Guards, tidyGuards } from "../../settings/guards.ts";
import { type Ban, bansIn, itemsOf, markSpans } from "./clauses.ts";
import { BRANCH, commandsNamed, GIT_BANS, isAnotherWay, NEVER_GUARDED, textNamed } from "./vocabulary.ts";

/** Turns a path as a rule spells it into globs, given the project's files. None means that it is not to be guarded. */
export type Locate = (path: string) => string[];

const EDITS = "(?:(?:manually|directly) )?(?:(?:hand[- ])?edit|modify|change|touch|alter|rewrite|overwrite)";
const CHANGES = new RegExp(
  `^${EDITS}(?:(?:,| or| and|, or) (?:${EDITS}|delete|remove|rename|commit))*:? (.+)`,
  "i",
);
const MIGRATIONS =
  /^(?:an? |the )?(?:(?:(?:already[- ])?(?:existing|applied|old|past|committed|merged|deployed|shipped|previous)(?: or)? )+(?:\w+ )?migrations?(?: files?)?|(?:database |db )?migration(?:s| files))(?: (?:in|under) (§\d+))?$/i;
const FILE_NAME = /^(?:\.[\w-]+|[\w.*-]*\.[a-z*][\w*]*|\S*\/\S*|[A-Z][A-Z_]+|[A-Z]\w+file|node_modules)$/;
const SURELY_A_PATH =
  /\/\**$|^[.*]|\/.*\.[\w*]+$|\.(?:lock|json|ya?ml|toml|md|txt|csv|sql|db|sqlite3?|pem|key|xml|ini|sum|properties|tfvars|[cm]?[jt]sx?|py|rs|go|rb|sh)$|^[A-Z]+$|^[A-Z]\w+file$|^node_modules$/;

/** The guards that one sentence asks for, such as "Never commit the TODO file". Most sentences ask for none. */
export function guardsFromSentence(sentence: string, locate: Locate = asTyped): Guards[] {
  const { text, spans } = markSpans(sentence);
  const spanOf = (mark: string): string | undefined =>
    /^§\d+$/.test(mark) ? spans[Number(mark.slice(1))] : undefined;
  const bans = bansIn(text);
  const banned = new Set(bans.flatMap(({ action }) => action.match(/§\d+/g) ?? []));
  const advised = spans.filter((_, at) => !banned.has(`§${at}`));
  return bans
    .flatMap(
      (ban) => guardOfGit(ban, spanOf) ?? guardOfFiles(ban, spanOf, locate) ?? guardsOfUse(ban, spanOf),
    )
    .flatMap((guards) => {
      const commands = guards.commands?.filter(
        (glob) => guards.branches || !advised.some((one) => isAnotherWay(one, glob)),
      );
      return tidyGuards({ ...guards, commands }) ?? [];
    });
}

/** With no files to look at: a word with a dot in it may be a property, and one with a slash a branch or a package. */
export function asTyped(path: string): string[] {
  return SURELY_A_PATH.test(path) ? [path] : [];
}

type SpanOf = (mark: string) => string | undefined;

/** Git's doings, which people name in prose. */
function guardOfGit({ action, byLeave }: Ban, spanOf: SpanOf): Guards | undefined {
  const words = action.replace(/^use /i, "").replaceAll(/§\d+/g, (mark) => spanOf(mark) ?? "");
  const [, deed = words, where = ""] =
    /^(.+?)(?: directly| straight)? (?:to|on|onto|into|against) (?:the )?(.+?)(?: branch(?:es)?)?$/i.exec(
      words,
    ) ?? [];
  const places = where.split(/,? (?:or|and) |, | ?\/ ?(?=main|master|develop)/);
  const branches = where && places.every((place) => BRANCH.test(place)) ? places : undefined;
  const deeds = (branches ? deed : words).split(/,? or |(?<=commit|push)(?:, | and |\/)/i);
  const found = deeds.map((one) => GIT_BANS.find(([phrase]) => phrase.test(one))?.[1]);
  if (branches && !byLeave) {
    for (const [at, one] of deeds.entries()) {
      const verb = /^(?:directly |direct |git )?(commit|push)(?:e?s| code| changes)?$/i.exec(one)?.[1];
      if (verb) found[at] = { commands: [`git ${verb.toLowerCase()}`] };
    }
  }
  if (found.includes(undefined)) return undefined;
  const [commands, message_text] = [
    found.flatMap((one) => one?.commands ?? []),
    found.flatMap((one) => one?.message_text ?? []),
  ];
  return {
    ...(commands.length > 0 && { commands }),
    ...(message_text.length > 0 && { message_text }),
    ...(branches && { branches }),
  };
}

function guardOfFiles({ action }: Ban, spanOf: SpanOf, locate: Locate): Guards | undefined {
  const staged = /^(?:(?:commit|stage|check in)(?: or (?:commit|stage|push))?):? (.+)/i.exec(action)?.[1];
  if (staged) {
    const paths = pathsIn(staged, spanOf, locate).flatMap((path) =>
      locate(path).length > 0 && !/^\.(?:only|skip)$/.test(path) ? path : [],
    );
    const samples = paths.some((path) => /\.env\.?\*$/.test(path))
      ? ["!*.example", "!*.sample", "!*.template"]
      : [];
    return paths.length > 0 ? { staged_paths: [...paths, ...samples] } : undefined;
  }
  const changed = CHANGES.exec(action)?.[1] ?? "";
  const migrations = MIGRATIONS.exec(changed);
  const named = migrations
    ? [spanOf(migrations[1] ?? "") ?? "migrations/"]
    : pathsIn(changed, spanOf, locate);
  const paths = named.filter((path) => !NEVER_GUARDED.test(path)).flatMap(locate);
  if (paths.length === 0) return undefined;
  return migrations || /\bexisting\b/i.test(changed) ? { paths, existing_only: true } : { paths };
}

/** The files in a list. An item such as "secrets" is passed over, but one that says more of a file spoils the list. */
function pathsIn(list: string, spanOf: SpanOf, locate: Locate): string[] {
  const paths: string[] = [];
  for (const item of itemsOf(list)) {
    const [, name = "", kind = ""] =
      /^(?:(?:the|an?|any|your|my|our|real|local|existing|(?:auto-?)?generated) )*(?:(?:files?|code|anything|contents) (?:in|under|inside|of) (?:the )?)?(\S+)(?: (files?|folder|directory))?$/i.exec(
        item,
      ) ?? [];
    const path = (spanOf(name) ?? name).replace(/^\.\//, "");
    const isPath =
      FILE_NAME.test(path) &&
      !/[<>$()@:]|\.\./.test(path) &&
      (spanOf(name) !== undefined || /^\.|\.\w+$|\/$/.test(path) || kind !== "");
    if (isPath && /^[A-Z_]+$/.test(path)) {
      // It may be a variable, unless it is called a file or the project has one of that name.
      if (kind === "file") paths.push(path, `${path}.md`, `${path}.txt`);
      else if (locate(path).includes(`/${path}`)) paths.push(path);
    } else if (isPath) paths.push(path);
    else if (/^(?:folder|directory)$/.test(kind) && spanOf(name)) paths.push(`${path}/`);
    else if (/§|\b(?:to|in|into|from|with|that|which|for|of|containing)\b/.test(item)) return [];
  }
  return paths;
}

/** "Never run §0", and "never use §0", which may be a command or a piece of code. */
function guardsOfUse({ action, byLeave }: Ban, spanOf: SpanOf): Guards[] {
  const [, verb = "", rest = action] =
    /^(run|execute|invoke|use|pass|add|leave|commit):? (.+)/i.exec(action) ?? [];
  const [, list = rest, place] =
    /^(.+?)(?: (?:statements?|calls?|comments?|types?|commands?|flags?))?(?: in (production(?: code)?|(?:the |committed )?code|commits|commit messages))?$/i.exec(
      rest,
    ) ?? [];
  const items = itemsOf(list).map((item) => item.replace(/^(?:the|bare|plain|raw|run|use) /i, ""));
  if (items.some((item) => !spanOf(item) && /§|\b(?:to|in|on|for|with|as|from|that)\b/.test(item))) return [];
  const names = items.map((item) => ({ name: spanOf(item) ?? item, isCode: spanOf(item) !== undefined }));

  const runs = /^(?:run|execute|invoke)$/i.test(verb);
  const commands =
    place || /^(?:add|leave|commit)$/i.test(verb)
      ? []
      : names.flatMap((item) => commandsNamed(item.name, { ...item, runs }));
  // What the user asks for every day is no use as a hold.
  const held = commands.filter((command) => !byLeave || !/^git (?:add|commit|push)$/.test(command));
  const texts =
    runs || byLeave || place?.startsWith("commit m")
      ? []
      : names.flatMap(({ name }) => textNamed(name, place?.startsWith("prod")) ?? []);
  return [...(held.length > 0 ? [{ commands: held }] : []), ...texts];
}
