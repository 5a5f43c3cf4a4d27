// Hands a file to the user.

/** @param {string} name without its ending @param {Response} answer */
export async function saveCsv(name, answer) {
  const file = await answer.blob().catch((cause) => {
    throw new Error("The download broke off, so nothing was saved.", { cause });
  });
  const href = URL.createObjectURL(file);
  Object.assign(document.createElement("a"), { href, download: `${name}.csv` }).click();
  URL.revokeObjectURL(href);
}
