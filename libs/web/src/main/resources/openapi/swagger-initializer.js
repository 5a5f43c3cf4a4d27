// Shows the documents of all the services at this address as one page, in the order of their examples.
"use strict";

const settings = {"configUrl": "/v3/api-docs/swagger-config"};
const LONGEST_LISTEN_MS = 15000;
const LISTEN_AFTER_DATA_MS = 1000;

async function read(url) {
  const response = await fetch(url);
  if (!response.ok) throw new Error(`${url} answered ${response.status}`);
  const text = await response.text();
  // Some examples have Meerkat call itself, and it may be on another port.
  const local = location.port && ["127.0.0.1", "localhost"].includes(location.hostname);
  return JSON.parse(local ? text.replaceAll("http://127.0.0.1:8080", `http://127.0.0.1:${location.port}`) : text);
}

async function readAll() {
  const {url, urls = [{url}]} = await read(settings.configUrl);
  const answers = await Promise.allSettled(urls.map(each => read(each.url)));
  const documents = answers.flatMap(answer => answer.value ?? []);
  if (documents.length === 0) throw answers[0].reason;
  const absent = urls.filter((each, i) => !answers[i].value).map(each => each.name);
  const [first] = documents;
  const joined = part => Object.assign({}, ...documents.map(part));
  const tags = new Map(documents.flatMap(each => each.tags ?? []).map(tag => [tag.name, tag]));
  return {
    ...first,
    info: {
      ...first.info,
      title: urls.length > 1 ? "Meerkat" : first.info.title,
      description: `${first.info.description}\nFor tools: ${urls.map(each => `[${each.name ?? "OpenAPI"}](${each.url})`).join(", ")}.`
        + (absent.length > 0 ? `\n\n**Not answering, and so left out: ${absent.join(", ")}.**` : ""),
    },
    servers: [{url: location.origin}],
    tags: [...tags.values()].sort((one, other) => one["x-order"] - other["x-order"]),
    paths: joined(each => each.paths),
    components: {...first.components, schemas: joined(each => each.components.schemas)},
  };
}

// Swagger UI shows an answer only once it has ended, which a stream of events never does.
async function fetchEndingStreams(url, request) {
  const response = await fetch(url, request);
  if (!response.headers.get("Content-Type")?.startsWith("text/event-stream")) return response;
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  const stop = () => reader.cancel();
  setTimeout(stop, LONGEST_LISTEN_MS);
  let text = "";
  for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
    text += chunk.value;
    if (chunk.value.includes("data:")) setTimeout(stop, LISTEN_AFTER_DATA_MS);
  }
  return new Response(`${text}: This page has stopped listening. With curl -N, the stream goes on.\n`, response);
}

// Swagger UI only lists an answer's links. This puts their values into the requests that they lead to.
function followLinks(spec) {
  const places = new Map(Object.entries(spec.paths).flatMap(([path, methods]) =>
    Object.entries(methods).map(([method, operation]) => [operation.operationId, [path, method]])));
  const fill = (system, [path, method], name, value) => {
    const {in: place} = spec.paths[path][method].parameters.find(parameter => parameter.name === name);
    system.specActions.changeParam([path, method], name, place, value);
    // Once a request has been opened, its values are kept under other keys.
    system.specSelectors.specJsonWithResolvedSubtrees().getIn(["paths", path, method, "parameters"])
      .filter(parameter => parameter.get("name") === name)
      .forEach(parameter => system.specActions.changeParamByIdentity([path, method], parameter, value));
  };
  const setResponse = (original, system) => (path, method, response) => {
    for (const link of Object.values(spec.paths[path][method].responses[response.status]?.links ?? {})) {
      for (const [name, expression] of Object.entries(link.parameters)) {
        const value = expression.split("/").slice(1).reduce((part, key) => part?.[key], response.body);
        if (value !== undefined) fill(system, places.get(link.operationId), name, value);
      }
    }
    return original(path, method, response);
  };
  return {statePlugins: {spec: {wrapActions: {setResponse}}}};
}

window.onload = async () => {
  const page = document.getElementById("swagger-ui");
  document.title = "Meerkat API";
  // Every error has the same body, so only `default` shows it.
  const style = new CSSStyleSheet();
  style.replaceSync(`.response:is([data-code^="4"], [data-code^="5"]) :is(.response-controls, .model-example) { display: none }`);
  document.adoptedStyleSheets.push(style);
  try {
    const spec = await readAll();
    const place = entry => entry.getIn(["operation", "x-order"]);
    window.ui = SwaggerUIBundle({
      domNode: page,
      spec,
      plugins: [followLinks(spec)],
      operationsSorter: (one, other) => place(one) - place(other),
      requestInterceptor: request => Object.assign(request, {userFetch: fetchEndingStreams}),
      tryItOutEnabled: true,
      deepLinking: true,
      defaultModelsExpandDepth: 0,
      validatorUrl: null,
    });
  } catch (failure) {
    page.textContent = `The API's description cannot be read: ${failure.message}`;
  }
};
