/** Calling the server. The types come from its OpenAPI schema. */

/** @import { paths, Problem } from "openapi" */

import { encoded } from "./address.js";
import { askForToken, token } from "./token.js";

/**
 * @template Operation
 * @typedef {Operation extends { responses: { 200: Json<infer Body> } | { 202: Json<infer Body> } } ? Body : never} Reply
 */
/**
 * @template Body
 * @typedef {{ content: { "application/json": Body } }} Json
 */

export class Refusal extends Error {
  /** @param {Problem} problem */
  constructor({ message, line, column }) {
    super(message);
    this.place = line && column ? { line, column } : undefined;
  }
}

/**
 * @template {keyof paths} Path
 * @param {Path} path
 * @param {paths[Path]["get"] extends { parameters: { query?: infer Query } } ? Query | undefined : never} parameters
 * @param {AbortSignal} signal
 * @returns {Promise<Reply<paths[Path]["get"]>>}
 */
export async function get(path, parameters, signal) {
  return parsed(await call(path + encoded(parameters ?? {}), { signal }));
}

/**
 * @template {keyof paths} Path
 * @param {Path} path
 * @param {paths[Path]["post"] extends { requestBody: Json<infer Body> } ? Partial<Body> : never} body
 * @param {AbortSignal} [signal]
 * @returns {Promise<Reply<paths[Path]["post"]>>}
 */
export async function post(path, body, signal) {
  return parsed(await send(path, body, signal));
}

/**
 * @param {keyof paths} path
 * @param {unknown} body
 * @param {AbortSignal} [signal]
 */
export function send(path, body, signal) {
  return call(path, { method: "POST", body: JSON.stringify(body), signal });
}

/**
 * @param {string} path
 * @param {RequestInit} request
 * @returns {Promise<Response>}
 */
async function call(path, request) {
  const headers = {
    "Content-Type": "application/json",
    ...(token() && { Authorization: `Bearer ${token()}` }),
  };
  const response = await fetch(`.${path}`, { ...request, headers }).catch((error) => {
    throw request.signal?.aborted ? error : new Refusal({ message: "the server does not answer" });
  });
  if (response.status === 401) {
    await askForToken();
    return call(path, request);
  }
  if (response.ok) return response;
  const failure = await response.json().catch(() => undefined);
  throw new Refusal(failure?.error ?? { message: `the server answered with status ${response.status}` });
}

/**
 * An integer that a number cannot hold stays text, and so keeps its digits.
 * @param {Response} response
 */
async function parsed(response) {
  /** @type {(key: string, value: unknown, context?: { source?: string }) => unknown} */
  const exact = (_, value, context) => (/^-?\d{16,}$/.test(context?.source ?? "") ? context?.source : value);
  return JSON.parse(await response.text(), exact);
}
