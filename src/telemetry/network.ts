import http, { type Agent } from "node:http";
import https, { type RequestOptions } from "node:https";
import { syncBuiltinESMExports } from "node:module";
import tls from "node:tls";
import { HttpProxyAgent } from "http-proxy-agent";
import { HttpsProxyAgent } from "https-proxy-agent";
import { SocksProxyAgent } from "socks-proxy-agent";
import { loadTrust } from "../network/certificates.ts";
import type { NetworkSettings } from "../network/fetch.ts";
import { hostOf, proxyFor } from "../network/proxy.ts";
import type { Endpoint } from "./setup.ts";

/**
 * Makes the SDK's exporters use the user's proxy and certificates. The SDK builds them from `OTEL_` variables
 * and takes no agent for them, so this changes how the whole exporting process connects.
 */
export function routeExports(collectors: readonly Endpoint[], settings: NetworkSettings): void {
  const { createSecureContext } = tls;
  const trust = loadTrust(settings);
  if (trust)
    tls.createSecureContext = (options) =>
      options?.ca || options?.cert ? createSecureContext(options) : trust;
  routeGrpc(
    collectors.filter(({ overGrpc }) => overGrpc).map(({ url }) => url),
    settings,
  );
  if (!collectors.some(({ url }) => proxyFor(url, settings))) return;
  for (const module of [http, https]) {
    const { request } = module;
    Object.assign(module, {
      request: (url: URL, options: RequestOptions, done: () => void) =>
        request(url, url instanceof URL ? proxied(url, options, settings) : options, done),
    });
  }
  syncBuiltinESMExports();
}

/** gRPC has a proxy client of its own, which would go round any but an http proxy. */
function routeGrpc(collectors: readonly URL[], settings: NetworkSettings): void {
  const proxies = collectors.flatMap((url) => proxyFor(url, settings) ?? []);
  if (proxies.some(({ protocol }) => protocol !== "http:"))
    throw new Error(
      "Exports over gRPC need an http proxy. Use http/protobuf, or add the collector to NO_PROXY.",
    );
  if (!proxies[0]) return;
  process.env["grpc_proxy"] = proxies[0].href;
  process.env["no_grpc_proxy"] = collectors
    .filter((url) => !proxyFor(url, settings))
    .map(hostOf)
    .join(",");
}

function proxied(url: URL, options: RequestOptions, settings: NetworkSettings): RequestOptions {
  const proxy = proxyFor(url, settings);
  if (!proxy) return options;
  // The exporter's agent holds the certificates that its variables name.
  const { ca, cert, key } = options.agent instanceof https.Agent ? options.agent.options : {};
  return { ...options, ca, cert, key, agent: agentFor(url, proxy) };
}

function agentFor(url: URL, proxy: URL): Agent {
  if (proxy.protocol === "socks:") return new SocksProxyAgent(proxy);
  return url.protocol === "https:" ? new HttpsProxyAgent(proxy) : new HttpProxyAgent(proxy);
}
