"""Workbooks in each format, from rows. A cell may be a pair of a number and its number format."""

import io

import openpyxl
import xlwt
from odf import opendocument, table, text


def xlsx(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row, column, value, number_format in _cells(rows):
            sheet.cell(row + 1, column + 1, value).number_format = number_format
    return _saved(book.save)


def xls(**sheets):
    book = xlwt.Workbook()
    for name, rows in sheets.items():
        sheet = book.add_sheet(name)
        for row, column, value, number_format in _cells(rows):
            sheet.write(row, column, value, xlwt.easyxf(num_format_str=number_format))
    return _saved(book.save)


def ods(**sheets):
    book = opendocument.OpenDocumentSpreadsheet()
    for name, rows in sheets.items():
        book.spreadsheet.addElement(sheet := table.Table(name=name))
        for cells in rows:
            sheet.addElement(row := table.TableRow())
            for cell in cells or [None]:
                row.addElement(_ods_cell(*(cell if isinstance(cell, tuple) else (cell, ""))))
    return _saved(book.write)


def _ods_cell(value, number_format):
    if value is None:
        return table.TableCell()
    if not isinstance(value, str):
        return table.TableCell(valuetype="percentage" if "%" in number_format else "float", value=value)
    cell = table.TableCell(valuetype="string")
    cell.addElement(text.P(text=value))
    return cell


def _cells(rows):
    for row, cells in enumerate(rows):
        for column, cell in enumerate(cells):
            if cell is not None:
                yield row, column, *(cell if isinstance(cell, tuple) else (cell, "General"))


def _saved(save):
    save(file := io.BytesIO())
    return file.getvalue()


FORMATS = [xlsx, xls, ods]
