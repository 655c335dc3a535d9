"""The one table of labels, in English, Chinese, German, French, Spanish and Portuguese."""

import re
import unicodedata
from enum import Enum, auto
from functools import lru_cache


class Label(Enum):
    """What a label announces. In a label with several such words, the first of these wins."""

    WSDL = auto()
    OTHER = auto()  # A fact for which a listing has no field.
    AVAILABILITY = auto()
    COUNTRY = auto()
    DATE = auto()
    TAGS = auto()
    CATEGORY = auto()
    ENDPOINT = auto()
    LINK = auto()
    DESCRIPTION = auto()
    PROVIDER = auto()
    ENVIRONMENT = auto()
    NAME = auto()
    SERVICE = auto()  # Alone it announces a name, and beside another word it adds nothing.


# A line for each language. Words are in lower case without accents, and a final s is optional.
_LABELS = {
    Label.WSDL: "wsdl singlewsdl",
    Label.OTHER: """
        version status state operation method action namespace schema xsd port binding protocol
            format id code contact email mail phone license licence homepage website logo icon
            image parameter authentication rating count size style user soapaction targetnamespace
        版本 状态 方法 操作 命名空间 协议 格式 编号 序号 联系人 联系 邮箱 电话 主页 网站 参数
        methode operationen kontakt lizenz webseite protokoll namensraum nr
        etat statut protocole courriel
        estado metodo operacion operaciones contacto correo licencia protocolo formato codigo
        versao situacao operacao operacoes contato licenca""",
    Label.AVAILABILITY: """
        availability uptime
        可用性 可用率 在线率
        verfugbarkeit verfuegbarkeit erreichbarkeit
        disponibilite
        disponibilidad
        disponibilidade""",
    Label.COUNTRY: """
        country countries nation
        国家 国别 所在国
        land lander staat herkunftsland
        pays
        pais paises""",
    Label.DATE: """
        date since created added registered published submitted issued updated modified
        日期 时间
        datum seit erstellt registriert veroffentlicht aktualisiert eingetragen
        depuis cree ajoute publie
        fecha desde creado registrado publicado actualizado
        criado atualizado cadastro""",
    Label.TAGS: """
        tag keyword label
        标签 关键词 关键字
        schlagwort schlagworte schlagworter stichwort stichworte stichworter schlusselworter
        cle clef etiquette
        etiqueta clave
        chave marcadores""",
    Label.CATEGORY: """
        category categories group topic theme subject sector domain area classification
        分类 类别 类目 主题 领域
        kategorie kategorien rubrik gruppe thema themen bereich fachbereich
        categorie rubrique groupe domaine thematique
        categoria grupo tema rubro
        assunto""",
    Label.ENDPOINT: """
        endpoint epr
        端点 终结点 接入点
        endpunkt endpunkte zugangspunkt
        terminaison acces
        acceso extremo
        acesso""",
    Label.LINK: """
        url uri address addresses link location href
        地址 网址 链接
        adresse adressen
        lien emplacement
        direccion enlace ubicacion
        endereco ligacao""",
    Label.DESCRIPTION: """
        description desc summary abstract purpose about overview note comment remark documentation
            function doc
        描述 说明 简介 介绍 摘要 功能 用途 备注
        beschreibung kurzbeschreibung zweck zusammenfassung bemerkung funktion dokumentation
        resume objet presentation fonction
        descripcion resumen proposito objetivo finalidad funcion documentacion
        descricao resumo finalidade funcao documentacao""",
    Label.PROVIDER: """
        provider provided owner owned vendor publisher organisation organization org company team
            maintainer maintained supplier agency department responsible operator author
            institution authority
        提供者 提供商 提供方 供应商 负责人 所有者 发布者 单位 机构 部门 公司 团队
        anbieter betreiber eigentumer besitzer verantwortlich verantwortlicher herausgeber firma
            abteilung hersteller zustandig dienstanbieter behorde
        fournisseur proprietaire responsable editeur organisme equipe producteur entreprise
        proveedor proveedores propietario organizacion entidad empresa equipo institucion organismo
        provedor provedores fornecedor fornecedores proprietario responsavel orgao organizacao
            entidade instituicao""",
    Label.ENVIRONMENT: """
        environment env stage tier
        环境
        umgebung
        environnement
        entorno ambiente""",
    Label.NAME: """
        name title servicename
        名称 名字 标题 名
        bezeichnung titel dienstname
        nom titre intitule libelle
        nombre titulo denominacion
        nome""",
    Label.SERVICE: """
        service webservice api interface ws
        服务 接口
        dienst dienste webdienst webdienste schnittstelle schnittstellen
        servicio interfaz
        servico""",
}
_ENVIRONMENTS = """
    production prod live test testing sandbox staging development dev qa uat acceptance preprod
        preproduction demo training certification beta
    生产 正式 测试 开发 沙箱 预发布
    produktion produktiv produktivsystem produktivumgebung produktionsumgebung testsystem
        testumgebung entwicklung abnahme
    recette developpement homologation qualification
    produccion prueba desarrollo homologacion certificacion preproduccion
    producao teste homologacao desenvolvimento"""
# Words that say nothing of what a service is called: small words, those of links and buttons,
# and the headings that any manual has.
_FILLERS = """
    the a an of for to at by in on and or is are our your this it its as with from via all web
        soap xml http https file here click download view show see open get go more detail info
        information page definition document base full short long display last first main
        available following list monitored use using copy raw source contract specification spec
        introduction requirement prerequisite example sample usage getting started reference
        resource general technical note item result record entry entries value access point end
        content index home back top yes no true false n none type system server rpc literal
    的 点击 这里 下载 查看 详情 文件 文档 列表 示例 所属 请求 调用 访问 信息 更新 发布 注册 创建
    der die das des den dem und oder fur von zum zur im hier herunterladen anzeigen datei mehr
        beispiel ubersicht einleitung liste uberwacht typ
    le la les l d du de et ou pour par au ici telecharger voir fichier plus exemple mot mise jour
        surveille
    el los las del y o para por en aqui descargar ver archivo mas ejemplo palabra punto lista
        detalle introduccion tipo
    do da dos e em baixar arquivo mais exemplo palavra ponto clique detalhe introducao data"""

_MEANINGS = {word: label for label, text in _LABELS.items() for word in text.split()}
_STAGES = frozenset(_ENVIRONMENTS.split())
_KNOWN = frozenset({*_MEANINGS, *_STAGES, *_FILLERS.split()})
_HAN = "\u3400-\u9fff"
# Chinese has no spaces, so its known words are looked for inside the text.
_CHINESE = sorted((word for word in _KNOWN if not word.isascii()), key=len, reverse=True)
_WORD = re.compile(rf"[^\W_{_HAN}]+|{'|'.join(_CHINESE)}|[{_HAN}]")
_ACCENT = re.compile("[\u0300-\u036f]")
_NUMBER = re.compile(r"v?\d+")
_HUMP = re.compile(r"(?<=[a-z\d])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
LONGEST_LABEL = 60


@lru_cache(maxsize=4096)
def words_of(text: str) -> tuple[str, ...]:
    """A short text's words, spelled as the table spells them."""
    if not text.isascii():
        text = _ACCENT.sub("", unicodedata.normalize("NFKD", text))
    return tuple(
        word[:-1] if word not in _KNOWN and word[-1] == "s" and word[:-1] in _KNOWN else word
        for word in _WORD.findall(text.lower())
    )


def spaced(identifier: str) -> str:
    """`wsdlUrl` as `wsdl Url`."""
    return _HUMP.sub(" ", identifier)


def own_words(text: str) -> list[str]:
    """The words that no label has. A text without any is a mere label."""
    return [word for word in words_of(text) if word not in _KNOWN and not _NUMBER.fullmatch(word)]


@lru_cache(maxsize=4096)
def label_of(text: str, *, loosely: bool = False) -> Label | None:
    """What a text announces. Where the markup shows it to be a label, it may have more words."""
    if len(text) > LONGEST_LABEL:
        return None
    found = {_MEANINGS[word] for word in words_of(text) if word in _MEANINGS}
    if not found:
        return None
    label = min(found, key=lambda each: each.value)
    if others := own_words(text):
        is_name = label in (Label.NAME, Label.SERVICE)  # "Queue name" is not the service's.
        return label if loosely and not is_name and len(others) <= 2 else None
    return label


def environment_in(text: str) -> str | None:
    """The environment that a heading such as "Test", or "WSDL (production)", names, as written."""
    if len(text) > 2 * LONGEST_LABEL or _STAGES.isdisjoint(words_of(text)):
        return None
    return next((word for word in _WORD.findall(text) if is_stage(word)), None)


def is_stage(word: str) -> bool:
    return not _STAGES.isdisjoint(words_of(word))
