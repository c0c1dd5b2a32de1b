import { getDomain, getPublicSuffix } from "tldts";

/** Labels of suffixes under which only governments, treaty bodies and universities can register. */
const OFFICIAL = /^(?:gov|edu|mil|int)$|^(?:gov|gouv|gob|govt|go|gc|mil|edu|ac)\.[a-z]{2}$/;

/** Forums, Q&A sites, blog hosts, wikis and social networks: anyone can write there. */
const OPEN_HOSTS = (
  "reddit.com stackoverflow.com stackexchange.com superuser.com serverfault.com askubuntu.com mathoverflow.net quora.com " +
  "news.ycombinator.com lobste.rs medium.com dev.to hashnode.dev hashnode.com substack.com blogspot.com wordpress.com " +
  "tumblr.com wikipedia.org fandom.com wikihow.com x.com twitter.com facebook.com instagram.com linkedin.com youtube.com " +
  "tiktok.com bsky.app threads.net mastodon.social discord.com groups.google.com gist.github.com pastebin.com zhihu.com " +
  "csdn.net qiita.com zenn.dev habr.com"
).split(" ");
const OPEN_SUBDOMAIN =
  /^(?:forums?|community|discuss|discussions?|discourse|answers|wiki|users|lists)\.[^.]+\./;
const OPEN_PATH =
  /^https?:\/\/(?:www\.)?git(?:hub|lab)\.com\/.+\/(?:issues|discussions|pull|merge_requests|wikis?)(?:[/?#]|$)/;

function hostOf(url: string): string {
  return new URL(url).hostname.replace(/\.$/, "");
}

/** An http(s) URL without its fragment, or `undefined` for anything else. */
export function webUrl(text: string, base?: string): string | undefined {
  if (!URL.canParse(text, base)) return undefined;
  const url = new URL(text, base);
  url.hash = "";
  return /^https?:$/.test(url.protocol) && !url.username && !url.password ? url.href : undefined;
}

/** Equal for URLs that differ only in scheme, host case, fragment or a trailing slash. */
export function pageKey(url: string): string {
  const { host, pathname, search } = new URL(url);
  return `${host}${pathname.replace(/\/$/, "")}${search}`;
}

/** The first address of each page, without whatever is not an http(s) URL. */
export function distinctPages(texts: readonly string[]): string[] {
  const seen = new Set<string>();
  return texts
    .flatMap((text) => webUrl(text) ?? [])
    .filter((url) => !seen.has(pageKey(url)) && seen.add(pageKey(url)));
}

/** The registrable domain, by which two pages count as one site. */
export function siteOf(url: string): string {
  return getDomain(hostOf(url), { allowPrivateDomains: true }) ?? hostOf(url);
}

/** A domain as people type it (`*.Example.com`, `https://example.com/docs`), reduced to its host name. */
export function domainIn(text: string): string | undefined {
  const url = `http://${text.trim().replace(/^(?:https?:\/\/)?(?:\*?\.)?/i, "")}`;
  return URL.canParse(url) ? hostOf(url) : undefined;
}

export function isUnder(url: string, domain: string): boolean {
  return `.${hostOf(url)}`.endsWith(`.${domain}`);
}

export function isOfficial(url: string): boolean {
  return OFFICIAL.test(getPublicSuffix(hostOf(url)) ?? "");
}

export function isUserContent(url: string): boolean {
  return (
    OPEN_HOSTS.some((host) => isUnder(url, host)) || OPEN_SUBDOMAIN.test(hostOf(url)) || OPEN_PATH.test(url)
  );
}
