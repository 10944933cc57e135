// The admin's "+" adds the new row to a <select> only. This gives it a checkbox too.

/** @type {any} */
const admin = window;
const closePopup = admin.dismissAddRelatedObjectPopup;

/**
 * @param {Window} popup Its name is the widget's id, and a number.
 * @param {string} value
 * @param {string} text
 */
admin.dismissAddRelatedObjectPopup = (popup, value, text) => {
  const widget = document.getElementById(popup.name.replace(/__\d+$/, ""));
  if (widget instanceof HTMLDivElement) {
    widget.append(tickedRow(widget.id.replace(/^id_/, ""), value, text));
  }
  closePopup(popup, value, text);
};

/**
 * @param {string} name
 * @param {string} value
 * @param {string} text
 */
function tickedRow(name, value, text) {
  const box = document.createElement("input");
  Object.assign(box, { type: "checkbox", name, value, checked: true });
  const label = document.createElement("label");
  label.append(box, ` ${text}`);
  const row = document.createElement("div");
  row.append(label);
  return row;
}
