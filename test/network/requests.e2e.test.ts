import { describe, expect, it, vi } from "vitest";
import { createFetch } from "../../src/network/fetch.ts";
import { routeExports } from "../../src/telemetry/network.ts";
import { endpointsOf } from "../../src/telemetry/setup.ts";
import { createCapture } from "../../src/web/capture.ts";
import { fakeAnthropic } from "../../testbed/anthropic.ts";
import { fakeOpenAi } from "../../testbed/openai.ts";
import { connect, runCli, sandbox } from "../../testbed/product.ts";
import { site } from "../../testbed/web.ts";
import { fakeVoyage } from "../memory/support.ts";
import { VERIFY } from "../models/judged.ts";
import { collector } from "../telemetry/collector.ts";
import { companyProxy } from "./proxy.ts";

const answer = () => ({ json: VERIFY.answer });
const remote = ({ port }, scheme = "https") => `${scheme}://api.test:${port}`;
const local = (api, scheme) => ({ ...api.env, BACKSIGHT_LOCAL_BASE_URL: `${remote(api, scheme)}/v1` });

describe("behind a proxy", () => {
  it.each([
    ["Anthropic", fakeAnthropic, (api) => ({ ANTHROPIC_API_KEY: "dummy", ANTHROPIC_BASE_URL: remote(api) })],
    ["an https endpoint", fakeOpenAi, local],
    ["an http endpoint", fakeOpenAi, (api) => local(api, "http")],
  ])("%s is reached, with the proxy's login and authority from .env", async (_name, fake, envOf) => {
    await using proxy = await companyProxy({ login: "me:p@ss" });
    await using api = await fake(answer);
    using box = sandbox(envOf(api));
    box.write({ "state/.env": `http_proxy=me:p%40ss@${proxy.host}\nNODE_EXTRA_CA_CERTS=${proxy.authority}` });
    await using server = await connect({ box });
    expect(await server.call("verify", VERIFY.input)).toMatchObject(VERIFY.result);
    expect(proxy.asked).toEqual([expect.stringContaining(`api.test:${api.port}`)]);
    expect((await runCli(box, ["doctor"])).stdout).toContain(`through the proxy at ${proxy.host}`);
  });

  it("loopback is reached directly", async () => {
    await using proxy = await companyProxy();
    await using api = await fakeOpenAi(answer);
    await using server = await connect({ env: { ...api.env, ...proxy.env } });
    expect(await server.call("verify", VERIFY.input)).toMatchObject(VERIFY.result);
    expect(proxy.asked).toEqual([]);
  });

  it.each([
    [{}, /^\[config_error\] .*self-signed certificate.*NODE_EXTRA_CA_CERTS/],
    [{ login: "me:pass" }, /^\[config_error\] .*answered 407\. Give its login/],
  ])("what only the user can mend is said at once (%j)", async (options, message) => {
    await using proxy = await companyProxy(options);
    await using api = await fakeOpenAi(answer);
    await using server = await connect({ env: { ...local(api), HTTPS_PROXY: proxy.host } });
    await expect(server.call("verify", VERIFY.input)).rejects.toThrow(message);
    expect(proxy.asked).toHaveLength(1);
  });

  it("embeddings, searches and downloads use it", async () => {
    await using proxy = await companyProxy();
    await using voyage = await fakeVoyage();
    await using web = await site({ "/search": { status: 403 } });
    await using api = await fakeOpenAi(() => ({
      json: { angles: ["cats"], queries: ["cats"], sub_questions: ["cats"] },
    }));
    using box = sandbox({
      ...api.env,
      ...proxy.env,
      ...voyage.env,
      VOYAGE_API_BASE: remote(new URL(voyage.env.VOYAGE_API_BASE)),
      SEARXNG_URL: remote(web),
      HF_ENDPOINT: remote(web),
    });
    await using server = await connect({ box });
    await server.call("save", {
      content: "The kitten sleeps",
      kind: "fact",
      origin: "a test",
      external: false,
    });
    expect(voyage.requests).toHaveLength(1);
    await expect(server.call("research", { question: "Do cats sleep?" })).rejects.toThrow("search.formats");
    expect((await runCli(box, ["memory", "setup"])).stderr).toContain("answered HTTP 404");
  });

  it("each step of a redirect takes its own route", async () => {
    await using proxy = await companyProxy();
    await using cdn = await site({ "/": "The file" });
    await using hub = await site({
      "/": { status: 302, headers: { location: `https://cdn.test:${cdn.port}/` } },
    });
    const send = createFetch({
      HTTPS_PROXY: proxy.host,
      SSL_CERT_FILE: "/no/such/file",
      SSL_CERT_DIR: proxy.folder,
    });
    expect(await (await send(hub.url, { redirect: "follow" })).text()).toBe("The file");
    expect(proxy.asked).toEqual([`CONNECT cdn.test:${cdn.port}`]);
  });

  it("a model is reached over SOCKS, which looks the name up", async () => {
    await using proxy = await companyProxy();
    await using api = await fakeOpenAi(answer);
    const env = { ...local(api), ALL_PROXY: proxy.socks, SSL_CERT_FILE: proxy.authority };
    await using server = await connect({ env });
    expect(await server.call("verify", VERIFY.input)).toMatchObject(VERIFY.result);
    expect(proxy.asked).toEqual(["SOCKS api.test"]);
  });

  it.each([
    ["https", "SSL_CERT_FILE", false],
    ["https", "OTEL_EXPORTER_OTLP_CERTIFICATE", false],
    ["https", "NODE_EXTRA_CA_CERTS", true],
    ["http", "SSL_CERT_FILE", false],
  ])("telemetry over %s uses it, trusting %s (SOCKS: %s)", async (scheme, trust, socks) => {
    await using proxy = await companyProxy({ login: "me:pass" });
    await using otel = await collector();
    const env = {
      ...otel.eager,
      OTEL_EXPORTER_OTLP_ENDPOINT: remote(otel, scheme),
      HTTP_PROXY: socks ? proxy.socks : `me:pass@${proxy.host}`,
      [trust]: proxy.authority,
    };
    await using server = await connect({ env });
    await server.call("check", { claim: "1 + 1 == 2" });
    await vi.waitFor(() => expect(otel.spans).not.toEqual([]), 30_000);
  });

  it("telemetry over gRPC asks it for a tunnel", async () => {
    await using proxy = await companyProxy({ login: "me:pass", plain: true });
    await using otel = await collector();
    const env = {
      ...otel.eager,
      OTEL_EXPORTER_OTLP_ENDPOINT: remote(otel, "http"),
      OTEL_EXPORTER_OTLP_PROTOCOL: "grpc",
      HTTP_PROXY: `me:pass@${proxy.host}`,
    };
    await using server = await connect({ env });
    await server.call("check", { claim: "1 + 1 == 2" });
    await vi.waitFor(() => expect(proxy.asked).toContain(`CONNECT api.test:${otel.port}`), 30_000);
  });

  it("telemetry over gRPC is refused where it would go round it", () => {
    const endpoints = endpointsOf({
      OTEL_EXPORTER_OTLP_ENDPOINT: "api.test",
      OTEL_EXPORTER_OTLP_PROTOCOL: "grpc",
    });
    expect(() => routeExports(endpoints, { ALL_PROXY: "socks5://p:1" })).toThrow("need an http proxy");
  });

  it.each([
    ["a signal that is never exported", { OTEL_EXPORTER_OTLP_LOGS_PROTOCOL: "grpc" }],
    [
      "a default that is overridden",
      { OTEL_EXPORTER_OTLP_PROTOCOL: "grpc", OTEL_EXPORTER_OTLP_TRACES_PROTOCOL: "http/protobuf" },
    ],
  ])("telemetry goes over SOCKS though gRPC is named for %s", async (_, protocols) => {
    await using proxy = await companyProxy({ login: "me:pass", plain: true });
    await using otel = await collector();
    const endpoint = `${remote(otel, "http")}/v1/traces`;
    const env = {
      ...otel.eager,
      ...protocols,
      OTEL_EXPORTER_OTLP_TRACES_ENDPOINT: endpoint,
      ALL_PROXY: proxy.socks,
    };
    await using server = await connect({ env });
    await server.call("check", { claim: "1 + 1 == 2" });
    await vi.waitFor(() => expect(otel.spans).not.toEqual([]), 30_000);
  });
});

describe("a page behind a proxy", () => {
  const [ALLOWED, BARRED] = ["192.0.2.1", "192.0.2.2"];

  async function fetchPage(scheme, addresses, options = {}) {
    await using proxy = await companyProxy({ plain: scheme === "http" });
    await using web = await site({ "/": "Hello" });
    const pages = createCapture({
      timeoutMs: 20_000,
      allowPrivate: false,
      network: proxy.env,
      allows: (address) => address === ALLOWED,
      resolve: async () =>
        addresses?.map((address) => ({ address, family: 4 })) ?? Promise.reject(new Error("ENOTFOUND")),
      ...options,
    });
    const wish = { maxBytes: 1000, signal: new AbortController().signal };
    const captured = await pages
      .capture(`${scheme}://pages.test:${web.port}/`, wish)
      .finally(() => pages.close());
    const bare = (text) => text?.replace(`:${web.port}`, "");
    return {
      said: captured.page?.text ?? captured.problem,
      asked: bare(proxy.asked.at(-1)),
      host: bare(web.visits.at(-1)?.headers.host),
    };
  }

  it.each([
    ["https", "CONNECT pages.test"],
    ["http", `CONNECT ${ALLOWED}`],
  ])("over %s is tied to what was checked", async (scheme, asked) => {
    expect(await fetchPage(scheme, [ALLOWED])).toEqual({ said: "Hello", asked, host: "pages.test" });
  });

  it.each([
    [[ALLOWED, BARRED], {}, "is not a public address"],
    [[BARRED], { trustProxy: true }, "is not a public address"],
    [undefined, {}, "FETCH_TRUST_PROXY"],
  ])("at %j with %j is never asked for", async (addresses, options, why) => {
    expect(await fetchPage("https", addresses, options)).toEqual({ said: expect.stringContaining(why) });
  });

  it("whose name only the proxy knows is left to it, if it is trusted", async () => {
    expect(await fetchPage("http", undefined, { trustProxy: true })).toMatchObject({
      said: "Hello",
      asked: "GET http://pages.test/",
    });
  });
});
