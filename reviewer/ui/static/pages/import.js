/** The import form's script. */

/**
 * Puts the mapping form, as the JSON that components/column_mapping.py reads, in place of a handler's first input.
 * @param {unknown[]} inputs
 */
function collectColumnMapping(...inputs) {
  const form = document.querySelector("#mapping [data-path]");
  const menus = [...(form?.querySelectorAll("select") ?? [])];
  const changed = menus.filter((menu) => menu.value !== menu.dataset.detected);
  const chosen = menus.filter((menu) => changed.includes(menu) || (changed.length && menu.value === "further"));
  const columns = chosen.map((menu) => [menu.dataset.heading, menu.value]);
  const filled = [...(form?.querySelectorAll("input") ?? [])].filter((box) => box.value.trim());
  const values = filled.map((box) => [box.dataset.role, box.dataset.code, box.value]);
  return inputs.with(0, JSON.stringify({ path: form?.getAttribute("data-path") ?? "", columns, values }));
}
